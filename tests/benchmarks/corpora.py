"""Cuts the benchmark's inputs out of the public corpora, in any size and format."""

import csv
import gzip
import itertools
import json
import lzma
import shutil
from compression import zstd
from pathlib import Path

TEXTS = {
    "news": "pl/news-leads.jsonl.zst",
    "articles": "pl/news-articles.jsonl.zst",
    "statutes": "pl/statutes.jsonl.zst",
    "abstracts": "en/abstracts.jsonl.zst",
}
FILE_NAMES = {
    "jsonl": "notes.jsonl",
    "jsonl.gz": "notes.jsonl.gz",
    "jsonl.zst": "notes.jsonl.zst",
    "parquet": "notes.parquet",
    "csv": "notes.csv",
    "tsv": "notes.tsv",
    "lines": "notes.txt",
    "cc100": "notes.txt.xz",
    "text": "notes",
}


def prepare(data, cache, text, size, form):
    """The input's path and its bytes of text. Each is made once; `size` is as in the table."""
    source = Path(data, TEXTS[text])
    folder = Path(cache, f"{text}-{source.stat().st_size}-{size.replace(' ', '')}-{form}")
    path, done = folder / FILE_NAMES[form], folder / "text-bytes"
    if not done.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        _write(path, form, _notes(source, size))
        done.write_text(str(sum(len(note.encode()) for _, note in _notes(source, size))))
    return path, int(done.read_text())


def _read(source):
    with zstd.open(source, "rt", encoding="utf-8") as lines:
        yield from (json.loads(line)["text"] for line in lines)


def _notes(source, size):
    amount, _, unit = size.partition(" ")
    if size == "whole":
        texts = _read(source)
    elif unit == "notes":
        texts = itertools.islice(_read(source), int(amount))
    else:
        texts = _up_to(source, float(amount) * 1e6)
    return ((f"note-{number}", text) for number, text in enumerate(texts))


def _up_to(source, wanted):
    """A corpus that is too small is repeated."""
    while True:
        for text in _read(source):
            yield text
            wanted -= len(text.encode())
            if wanted <= 0:
                return


def _write(path, form, notes):
    if form == "parquet":
        import pyarrow as pa
        import pyarrow.parquet as pq

        ids, texts = zip(*notes, strict=True)
        pq.write_table(pa.table({"id": ids, "text": texts}), path, row_group_size=10_000)
    elif form == "text":
        path.mkdir()
        for name, text in notes:
            (path / f"{name}.txt").write_text(text, encoding="utf-8")
    else:
        opener = {".gz": gzip.open, ".zst": zstd.open, ".xz": lzma.open}.get(path.suffix, open)
        with opener(path, "wt", encoding="utf-8", newline="") as file:
            if form in ("csv", "tsv"):
                writer = csv.writer(file, delimiter="," if form == "csv" else "\t")
                writer.writerows(itertools.chain([("id", "text")], notes))
            else:
                file.writelines(_line(form, *note) for note in notes)


def _line(form, name, text):
    if form == "lines":
        return " ".join(text.splitlines()) + "\n"
    if form == "cc100":
        return "\n".join(filter(str.strip, text.splitlines())) + "\n\n"
    return json.dumps({"id": name, "text": text}, ensure_ascii=False) + "\n"
