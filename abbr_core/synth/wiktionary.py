"""Senses from a Wiktionary extract: the JSON Lines that wiktextract writes and kaikki.org hosts."""

import json
import re
from collections.abc import Iterator
from typing import Any

from abbr_core.corpus.files import open_bytes, shown
from abbr_core.errors import UnabbrError
from abbr_core.lexicon.senses import Sense

_TAGS = frozenset({"abbreviation", "acronym", "initialism"})
_ANNOUNCED = re.compile(r"(?:abbreviation|acronym|initialism) of |skrót od:? |= ?", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)")
_EXPANSION = re.compile(r"[^\W\d_]+(?:[ -][^\W\d_]+){0,5}")


def read_wiktionary(location: str, language: str) -> list[Sense]:
    senses: list[Sense] = []
    name, number = shown(location), 0
    try:
        with open_bytes(location) as file:
            for number, line in enumerate(file, start=1):
                # Most of an extract's gigabytes are other languages, which need no parsing.
                if f'"{language}"'.encode() in line:
                    entry = json.loads(line)
                    if entry.get("lang_code") == language:
                        place = f"{location.rsplit('/', 1)[-1]}:{number}"
                        senses += (Sense(entry["word"], s, evidence=place) for s in _lemmas(entry))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UnabbrError(
            f"{name}, line {number}: not a wiktextract entry. Give its JSON Lines, or a table "
            "with the columns short and lemma."
        ) from error
    if not senses:
        raise UnabbrError(
            f"{name} holds no abbreviations with the lang_code {language!r}. Check --language."
        )
    return senses


def _lemmas(entry: dict[str, Any]) -> Iterator[str]:
    """The English edition links a sense to its expansion; others write it as the gloss."""
    marked = entry.get("pos") in ("abbrev", "abbreviation") or _TAGS & set(entry.get("tags", ()))
    for sense in entry.get("senses", ()):
        if not marked and not _TAGS & set(sense.get("tags", ())):
            continue
        linked = [link["word"] for key in ("alt_of", "form_of") for link in sense.get(key, ())]
        for text in linked[:1] or sense.get("glosses", ())[-1:]:
            meaning = _ANNOUNCED.split(_ASIDE.sub("", text), maxsplit=1)[-1]
            for lemma in (part.strip(" .") for part in re.split("[,;:→]", meaning)):
                # What follows the expansion is often a definition, which begins otherwise.
                if _EXPANSION.fullmatch(lemma) and lemma[0].lower() == entry["word"][:1].lower():
                    yield lemma
