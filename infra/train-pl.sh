#!/usr/bin/env bash
# Rebuilds the bundled `pl` model: infra/train-pl.sh DATA [WORK]. See docs/models.md.
set -euo pipefail
data=${1:?Name the data folder that docs/models.md describes}
work=${2:-.cache/train-pl}
bundled=$(dirname "$0")/../abbr_core/bundled/pl

corpora=("$data"/pl/{news-leads,news-articles,statutes,balanced,wikipedia,mixed}.jsonl.zst)
corpora+=("$data/pl/novels.txt.xz")
shared=(--window 240 320 --split-weights 1,0,0)
shared+=(--exclude "$data/poleval" --exclude "$data/pl/ud-pdb-dev-abbreviations.jsonl")
labels=("$data"/poleval/{train,dev-0,dictionary-examples.tsv})

unabbr synth "${corpora[@]}" -o "$work/algorithmic" "${shared[@]}" \
  --method algorithmic --per-window 16 --span-weights 1
unabbr synth "${corpora[@]}" -o "$work/dictionary" "${shared[@]}" \
  --method dictionary --cap 2000 --negative-cap 100
# Kept apart, so that tuning can be repeated in seconds.
synthetic=(--pretrain "$work/algorithmic" --pretrain "$work/dictionary" --set epochs=0)
unabbr train "${labels[@]}" -o "$work/first-round" --kind ranker "${synthetic[@]}" \
  --set pretrain_epochs=2.5
unabbr train "${labels[@]}" -o "$work/pretrained" --kind ranker "${synthetic[@]}" \
  --base "$work/first-round" --seed 1 \
  --set pretrain_epochs=0.7 --set pretrain_rate=0.0004 --set hard_rivals=true
unabbr train "${labels[@]}" -o "$bundled" --kind ranker --base "$work/pretrained"
