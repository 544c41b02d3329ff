"""Reads what `--dictionary` and `--exclude` name."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence

from abbr_core.corpus.files import locate, shown, suffixes
from abbr_core.corpus.formats.protocol import Piece
from abbr_core.corpus.inputs import list_inputs
from abbr_core.corpus.notes import reader_of
from abbr_core.corpus.options import Reading
from abbr_core.corpus.tables import read_text
from abbr_core.errors import UnabbrError
from abbr_core.evaluation.poleval import MASK, read_questions
from abbr_core.languages import get_language
from abbr_core.languages.polish import ANALYSER_SHORTS
from abbr_core.lexicon.capitals import as_within_a_sentence
from abbr_core.lexicon.dictionary import read_dictionary
from abbr_core.lexicon.senses import Sense
from abbr_core.synth.wiktionary import read_wiktionary

MAX_EXCLUDED_CHARACTERS = 50_000_000
OWN_DICTIONARIES = ("ours", "morfeusz")


def read_dictionaries(
    names: Sequence[str], code: str, encoding: str | None = None
) -> dict[str, tuple[Sense, ...]]:
    defaults = OWN_DICTIONARIES if code == "pl" else OWN_DICTIONARIES[:1]
    return {name: tuple(_senses_in(name, code, encoding)) for name in names or defaults}


def _senses_in(name: str, code: str, encoding: str | None) -> Iterable[Sense]:
    language = get_language(code)
    if name == "ours":
        return language.senses
    if name == "morfeusz":
        if code != "pl":
            raise UnabbrError("Morfeusz knows only Polish. Give another --dictionary.")
        shorts = ANALYSER_SHORTS.read_text("utf-8").split()
        return (sense for short in shorts for sense in language.dictionary_senses(short))
    if suffixes(name)[0] in (".jsonl", ".ndjson"):
        return read_wiktionary(name, code)
    return as_within_a_sentence(read_dictionary(name, encoding), language)


def read_excluded(locations: Sequence[str]) -> tuple[str, ...]:
    texts: list[str] = []
    size = 0
    for location in locations:
        before = len(texts)
        for text in _texts_at(location.rstrip("/")):
            texts.append(text)
            if (size := size + len(text)) > MAX_EXCLUDED_CHARACTERS:
                raise UnabbrError(
                    f"{shown(location)}: --exclude takes up to {MAX_EXCLUDED_CHARACTERS:,} "
                    "characters in all. Name only the evaluation sets."
                )
        if len(texts) == before:
            raise UnabbrError(f"{shown(location)} holds no text to exclude. Check the path.")
    return tuple(texts)


def _texts_at(location: str) -> Iterator[str]:
    fs, root = locate(location)
    if fs.isdir(root):
        found = [path for path in fs.find(root) if posixpath.basename(path).startswith("in.tsv")]
        question_files = [location + path[len(root) :] for path in sorted(found)]
    else:
        masked = suffixes(location)[0] == ".tsv" and MASK in read_text(location)
        question_files = [location] if masked else []
    for path in question_files:
        yield from ("".join(question) for question in read_questions(path))
    if not question_files:
        yield from _notes_at(location)


def _notes_at(location: str) -> Iterator[str]:
    reading = Reading()
    for record in list_inputs([location], reading, output="(none)").files.values():
        for records in reader_of(record, reading).read(Piece(record.uri)):
            # A record passed over here would be an evaluation text that leaks into training.
            for reject in records.rejects:
                raise UnabbrError(
                    f"{shown(record.uri)}, position {reject.position}: {reject.reason}. --exclude "
                    "takes PolEval files, or notes with a `text` field."
                )
            yield from records.text.drop_null().to_pylist()
