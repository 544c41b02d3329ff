import json

import pyarrow as pa

from abbr_core.acronyms.alignment import align
from abbr_core.acronyms.brackets import find_sites
from abbr_core.acronyms.judge import load_judge
from abbr_core.languages import get_language
from abbr_core.text.tokens import tokenize
from abbr_core.training.definition_judge import main

NOUNS = ["rate", "volume", "index", "score", "time", "level", "factor", "gain", "width", "depth"]
KINDS = ["heart", "blood", "pulse", "urine", "muscle", "nerve", "joint", "kidney"]


def write_notes(path, notes):
    with pa.output_stream(path) as stream:
        stream.write("".join(json.dumps(note) + "\n" for note in notes).encode())


def test_a_rebuilt_judge_follows_its_labels(tmp_path):
    """These labels take in a word that no letter stands for, and refuse lower case."""
    notes, rows = [], ["id\tbracket\tshort_start\tshort_end\tlong_start\tlong_end"]
    for kind in KINDS:
        for noun in NOUNS:
            short = (kind[0] + noun[0]).upper()
            for written, defines in ((short, True), (short.lower(), False)):
                text = f"We took the mean {kind} {noun} ({written}) twice."
                at = text.index("(")
                spans = (at + 1, at + 3, text.index("mean"), at - 1) if defines else ("",) * 4
                rows.append("\t".join(map(str, (f"note-{len(notes)}", at, *spans))))
                notes.append({"id": f"note-{len(notes)}", "text": text})
    write_notes(tmp_path / "abstracts.jsonl.zst", notes)
    gold = [{"short": "HR", "long": "mean heart rate"}]
    others = [
        {"id": name, "text": "The mean heart rate (HR).", "definitions": gold} for name in "ad"
    ]
    for name in ("trial-reports", "sample-notes", "definitions-gold"):
        write_notes(tmp_path / f"{name}.jsonl.zst", others)
    (tmp_path / "labels.tsv").write_text("\n".join(rows))
    main(tmp_path, tmp_path / "labels.tsv", tmp_path / "judge.safetensors")

    def judged(text):
        tokens = tokenize([text])
        alignment = align(tokens, find_sites(tokens), get_language("en"))
        chance, first = load_judge(tmp_path / "judge.safetensors").decide(tokens, alignment)
        return chance.max(), text[tokens.start[first[chance.argmax()]] : text.index(" (")]

    chance, long = judged("We took the mean skin tone (ST) twice.")
    assert (chance > 0.6, long) == (True, "mean skin tone")
    assert judged("We took the mean skin tone (st) twice.")[0] < 0.4
