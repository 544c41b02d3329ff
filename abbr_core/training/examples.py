"""Labelled examples in one schema, whichever kind of DATA they come from.

"Not an abbreviation" is `form == lemma == short`. PolEval's gold may hold several answers with `;`
between them: see `abbr_core.evaluation.poleval.alternatives`.
"""

import hashlib
import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from importlib import import_module
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from abbr_core.corpus.files import locate
from abbr_core.errors import UnabbrError
from abbr_core.evaluation.poleval import read_pairs, read_questions
from abbr_core.synth.examples import with_sentence_dots
from abbr_core.text.mentions import Mentions

_COLUMNS = ["id", "source_id", "left", "short", "right", "form", "lemma", "strategy", "split"]
EXAMPLES = pa.schema([(name, pa.string()) for name in _COLUMNS])
MINED = "_examples"
SITE_STRATEGIES = ("sheet", "prefix", "acronym")
"""Of the examples that come from a site's own sheet, or are simulated for it."""

_TAGGED = re.compile(r"(.*?)<abbrev>\s*(\S.*?)\s*</abbrev>(.*)")
_READ_ROWS = 1024
_OPEN_SOURCES = 8
_SHUFFLE_BYTES = 32 << 20


_Source = Callable[[], Iterable[pa.RecordBatch]]


class _Reading(NamedTuple):
    language: str
    encoding: str | None


def read_examples(
    data: Sequence[str],
    language: str = "pl",
    splits: Collection[str] | None = None,
    encoding: str | None = None,
) -> pa.Table:
    """All rows, in order; or those of some `splits`. Data that has no splits is all `train`."""
    sources = _sources(data, _Reading(language, encoding))
    batches = [batch for source in sources for batch in _batches(source, splits)]
    return pa.Table.from_batches(batches, EXAMPLES).combine_chunks()


def stream_examples(
    data: Sequence[str],
    seed: int,
    batch_rows: int = 4096,
    language: str = "pl",
    splits: Collection[str] | None = ("train",),
) -> Iterator[pa.RecordBatch]:
    """One shuffled pass in flat memory: a few parts are open at a time, and mix in a buffer."""
    random = np.random.default_rng(seed)
    sources = _sources(data, _Reading(language, None))
    waiting = [_batches(sources[index], splits) for index in random.permutation(len(sources))]
    held: list[pa.RecordBatch] = []
    held_bytes = 0
    while waiting:
        turn = int(random.integers(min(len(waiting), _OPEN_SOURCES)))
        if (batch := next(waiting[turn], None)) is None:
            del waiting[turn]
        else:
            held.append(batch)
            held_bytes += batch.nbytes
        if held and (held_bytes >= _SHUFFLE_BYTES or not waiting):
            rows = pa.concat_batches(held)
            order = random.permutation(len(rows))
            held, held_bytes = [], 0
            for start in range(0, len(rows), batch_rows):
                yield rows.take(order[start : start + batch_rows])


def mentions_of(examples: pa.Table | pa.RecordBatch) -> Mentions:
    columns = [examples[name] for name in ("left", "short", "right")]
    if isinstance(examples, pa.Table):
        columns = [column.combine_chunks() for column in columns]
    return Mentions.from_contexts(*columns)


def is_mined(location: str) -> bool:
    """Whether this is the output of `unabbr mine`."""
    fs, root = locate(location)
    return bool(fs.isdir(f"{root}/{MINED}"))


def language_of(data: Sequence[str]) -> str | None:
    """The language in the manifest of the job that wrote the data, if one did."""
    for location in data:
        fs, root = locate(location)
        for folder in (root, posixpath.dirname(root)):
            if fs.isfile(path := f"{folder}/_manifest.json"):
                settings = json.loads(fs.cat_file(path)).get("settings", {})
                if language := settings.get("language"):
                    return str(language)
    return None


def _batches(source: _Source, splits: Collection[str] | None) -> Iterator[pa.RecordBatch]:
    for batch in source():
        yield batch.filter(pc.is_in(batch["split"], pa.array(splits))) if splits else batch


def _sources(data: Sequence[str], reading: _Reading) -> list[_Source]:
    return [source for location in data for source in _sources_at(location.rstrip("/"), reading)]


def _sources_at(location: str, reading: _Reading) -> list[_Source]:
    fs, root = locate(location)
    name = posixpath.basename(root).lower()
    if fs.isdir(root):
        return _sources_in_folder(location, reading)
    if not fs.exists(root):
        raise UnabbrError(f"{location} does not exist. Check the path.")
    if name.endswith(".parquet"):
        return [partial(_read_part, location)]
    if name == "in.tsv":
        return [
            partial(
                _read_poleval, location, location[: -len(name)] + "expected.tsv", reading.encoding
            )
        ]
    if name.endswith(".tsv") and b"<abbrev>" in fs.cat_file(root, end=1 << 16):
        return [partial(_read_tagged, location, reading.encoding)]
    return [partial(_read_sheet, location, reading)]


def _sources_in_folder(location: str, reading: _Reading) -> list[_Source]:
    fs, root = locate(location)
    names = sorted(posixpath.basename(entry.rstrip("/")) for entry in fs.ls(root, detail=False))
    if "in.tsv" in names:
        return _sources_at(f"{location}/in.tsv", reading)
    if any(name.startswith("sheet") for name in names):
        return [partial(_read_sheet, location, reading)]
    if "_manifest.json" in names and "_SUCCESS" not in names:
        raise UnabbrError(f"The job that writes {location} has not finished. Run it again first.")
    if MINED in names:
        return _sources_in_folder(f"{location}/{MINED}", reading)
    parts = [name for name in names if name.endswith(".parquet") and name[0] not in "._"]
    if not parts:
        raise UnabbrError(
            f"{location} holds no examples. Give a PolEval folder (in.tsv and expected.tsv), the "
            "output of `synth` or `mine`, or a filled-in `discover` sheet."
        )
    return [partial(_read_part, f"{location}/{part}") for part in parts]


def _read_part(path: str) -> Iterator[pa.RecordBatch]:
    fs, inner = locate(path)
    try:
        with fs.open(inner, "rb") as file:
            part = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            if missing := [name for name in _COLUMNS if name not in part.schema_arrow.names]:
                raise UnabbrError(
                    f"{path} lacks the columns {', '.join(missing)}. Give the output of `synth` "
                    "or `mine`."
                )
            for batch in part.iter_batches(_READ_ROWS, columns=_COLUMNS, use_threads=False):
                rows = batch.select(_COLUMNS).cast(EXAMPLES).replace_schema_metadata()
                # An acronym is found without the full stop that follows it.
                yield rows if f"/{MINED}/" in path else with_sentence_dots(rows)
    except (OSError, pa.ArrowInvalid) as error:
        raise UnabbrError(f"{path} is not a whole Parquet file. Write it again.") from error


def _read_poleval(
    questions_path: str, answers_path: str, encoding: str | None
) -> list[pa.RecordBatch]:
    questions, answers = (
        read_questions(questions_path, encoding),
        read_pairs(answers_path, encoding),
    )
    if len(questions) != len(answers):
        raise UnabbrError(
            f"{questions_path} has {len(questions)} lines, but {answers_path} has {len(answers)}. "
            "Each question needs one answer."
        )
    rows = [(*question, *answer) for question, answer in zip(questions, answers, strict=True)]
    return [_labelled(rows, answers_path, "poleval")]


def _read_tagged(path: str, encoding: str | None) -> list[pa.RecordBatch]:
    """The 2023 paper's layout: `text <abbrev>b.</abbrev> text`, a tab, `form <sep> lemma`."""
    rows = []
    for number, (context, answer) in enumerate(read_pairs(path, encoding), start=1):
        if not (match := _TAGGED.fullmatch(context)):
            raise UnabbrError(f"{path}, line {number}: expected <abbrev>a short form</abbrev>.")
        form, _, lemma = answer.partition("<sep>")
        rows.append((*match.groups(), form.strip(), lemma.strip() or form.strip()))
    return [_labelled(rows, path, "dictionary")]


def _labelled(rows: Sequence[tuple[str, ...]], path: str, strategy: str) -> pa.RecordBatch:
    """From (left, short, right, form, lemma). Rows with the same text count as one document."""
    origin = "/".join(path.split("/")[-2:])
    records = []
    for number, row in enumerate(rows, start=1):
        if not all(answer.strip() for answer in row[3:]):
            continue  # unlabelled, as a few of PolEval's own rows are
        source = hashlib.blake2b("".join(row[:3]).encode(), digest_size=8).hexdigest()
        answers = (" ".join(answer.split()) for answer in row[3:])
        values = (f"{origin}:{number}", source, *row[:3], *answers, strategy, "train")
        records.append(dict(zip(_COLUMNS, values, strict=True)))
    return pa.RecordBatch.from_pylist(records, EXAMPLES)


def _read_sheet(path: str, reading: _Reading) -> Iterable[pa.RecordBatch]:
    table = import_module("abbr_core.discovery.sheet").read_examples(path, *reading)
    batches: list[pa.RecordBatch] = table.select(_COLUMNS).cast(EXAMPLES).to_batches()
    return batches
