#!/usr/bin/env bash
# Rebuilds the bundled `pl` model: infra/train-pl.sh DATA [WORK]. See docs/models.md.
set -euo pipefail
data=${1:?Name the data folder that docs/models.md describes}
work=${2:-.cache/train-pl}
bundled=$(dirname "$0")/../abbr_core/bundled/pl

prose=("$data"/pl/{news-leads,news-articles,balanced,wikipedia,mixed}.jsonl.zst)
prose+=("$data/pl/novels.txt.xz")
corpora=("${prose[@]}" "$data/pl/statutes.jsonl.zst")
shared=(--split-weights 1,0,0 --exclude "$data/pl/ud-pdb-dev-abbreviations.jsonl")
labels=("$data"/poleval/{train,dev-0,dictionary-examples.tsv})

unabbr synth "${corpora[@]}" -o "$work/algorithmic" "${shared[@]}" --exclude "$data/poleval" \
  --window 240 320 --method algorithmic --per-window 16 --span-weights 1
unabbr synth "${corpora[@]}" -o "$work/dictionary" "${shared[@]}" --exclude "$data/poleval" \
  --window 240 320 --method dictionary --cap 2000 --negative-cap 100
# Kept apart, so that tuning can be repeated in seconds.
synthetic=(--pretrain "$work/algorithmic" --pretrain "$work/dictionary" --set epochs=0)
unabbr train "${labels[@]}" -o "$work/first-round" --kind ranker "${synthetic[@]}" \
  --set pretrain_epochs=2.5
unabbr train "${labels[@]}" -o "$work/pretrained" --kind ranker "${synthetic[@]}" \
  --base "$work/first-round" --seed 1 \
  --set pretrain_epochs=0.7 --set pretrain_rate=0.0004 --set hard_rivals=true

# The labelled rows' contexts hold other short forms, of just the kind that is asked about.
python -c '
import json, sys
for line in sys.stdin:
    short, context = line.rstrip("\n").split("\t")
    print(json.dumps({"text": context.replace("<mask>", short)}))
' < <(cat "$data"/poleval/{train,dev-0}/in.tsv) > "$work/contexts.jsonl"
unabbr synth "${prose[@]}" "$work/contexts.jsonl" -o "$work/taught" "${shared[@]}" \
  --exclude "$data/poleval/test-A" --window 200 240 --method teacher --teacher pl-accurate --cap 60
unabbr train "${labels[@]}" "$work/taught" -o "$bundled" --kind ranker --base "$work/pretrained"
