"""What `synth --method prefix` shortens: the words of one of the three expansion lists."""

from collections.abc import Iterator

import pyarrow.compute as pc

from abbr_core.discovery import sheet
from abbr_core.discovery.folder import read_lists
from abbr_core.errors import UnabbrError
from abbr_core.languages import get_language
from abbr_core.lexicon.senses import Sense
from abbr_core.synth import dictionary
from abbr_core.synth.substitution import Substitution


def substitutions(
    location: str, name: str, language: str, encoding: str | None = None, *, acronyms: bool
) -> tuple[Substitution, ...]:
    """Words make the set SIM, and `acronyms` adds the phrases, which makes it SIM-ac.

    As in the paper, the phrases that the labels used join every list.
    """
    labelled = list(_labelled(location, language, encoding))
    if name == "CL":
        entries = labelled
    else:
        lists = read_lists(location)
        rows = (lists.filter(pc.field("in_sl")) if name == "SL" else lists).to_pylist()
        entries = [Substitution(row["form"], row["short"], row["lemma"], "") for row in rows]
        entries += [entry for entry in labelled if " " in entry.form]
    chosen = tuple(
        entry._replace(strategy="acronym" if " " in entry.form else "prefix")
        for entry in entries
        if acronyms or " " not in entry.form
    )
    if not chosen:
        cure = "Label some rows of the sheet" if name == "CL" else "Try another --list"
        raise UnabbrError(f"{location}: the list {name} is empty. {cure}.")
    return chosen


def _labelled(location: str, code: str, encoding: str | None) -> Iterator[Substitution]:
    """Every form of each sense that a label used."""
    written: dict[str, str] = {}
    senses = set()
    for label in sheet.read_labels(location, code, encoding):
        if label.form and label.form != label.short:
            short = label.short.lower() if label.short.istitle() else label.short
            word = short.removesuffix(".")
            # A dot is the short form's own only if no labelled row lacks it.
            written[word] = min(written.get(word, short), short, key=len)
            form = label.form.lower() if label.lemma.islower() else label.form
            senses |= {(word, label.lemma, ""), (word, label.lemma, form)}
    listed = [Sense(written[word], lemma, form) for word, lemma, form in sorted(senses)]
    return dictionary.substitutions(listed, get_language(code))
