"""Makes terse clinical lines from templates, since no real ones are public.

`{sign:gen}` is a term of that kind in that case, and `{sign:gen+}` a list of them. `{side<}` agrees
with the term before it, `{side>}` with the one after, and `{side=sg:gen:f}` is in that very form.
`#` is a number.
"""

import random
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from abbr_core.languages.polish_inflection import inflections

_SLOT = re.compile(r"\{(\w+)([:<>=])([\w:]*)(\+?)\}")
_JOINS = (", ", ", ", ", ", " i ", " i ", " oraz ")
_NUMBERS = (2, 3, 5, 7, 10, 12, 20, 38, 45, 64, 90, 120, 250, 500)


class Templates:
    def __init__(self, folder: Path, seed: int = 0) -> None:
        self._templates = (folder / "templates.txt").read_text("utf-8").splitlines()
        terms = tomllib.loads((folder / "terms.toml").read_text("utf-8"))
        self._terms = {kind: re.split(r",\s", listed) for kind, listed in terms.items()}
        self._random = random.Random(seed)

    def lines(self, count: int) -> Iterator[str]:
        """Each has up to three templates, as sentences or between commas."""
        choose = self._random.choice
        for _ in range(count):
            line = ""
            for template in self._random.choices(self._templates, k=choose((1, 2, 3))):
                clause = self.filled(template)
                # After a comma, a bare term could carry on the list before it.
                is_joined = line and not template.startswith("{") and choose((True, False))
                line = f"{line[:-2]}, {clause}. " if is_joined else f"{line}{_opened(clause)}. "
            yield line.rstrip(choose((" ", " ", ". ")))

    def filled(self, template: str) -> str:
        slots = [found.groups() for found in _SLOT.finditer(template)]
        nouns = {at: self._nouns(*slot) for at, slot in enumerate(slots) if slot[1] == ":"}
        words = []
        for at, (kind, relation, agreement, _) in enumerate(slots):
            if relation == ":":
                words.append(nouns[at][0])
                continue
            if relation == "<":
                agreement = nouns[max(other for other in nouns if other < at)][1]
            elif relation == ">":
                agreement = nouns[min(other for other in nouns if other > at)][1]
            words.append(_forms(self._random.choice(self._terms[kind]), "adj")[agreement])
        text = _SLOT.sub(lambda _: words.pop(0), template)
        return re.sub("#", lambda _: str(self._random.choice(_NUMBERS)), text)

    def _nouns(self, kind: str, _: str, case: str, is_list: str) -> tuple[str, str]:
        """The text, and the agreement of its last term."""
        terms = self._random.sample(self._terms[kind], self._random.randint(1, 3) if is_list else 1)
        *others, (last, agreement) = (_in_case(term, case) for term in terms)
        joined: Sequence[str] = [", ".join(form for form, _ in others)] * bool(others)
        return self._random.choice(_JOINS).join([*joined, last]), agreement


def _opened(clause: str) -> str:
    return clause[0].upper() + clause[1:]


def _in_case(term: str, case: str) -> tuple[str, str]:
    """In the term's own number."""
    forms = _forms(term, "subst")
    own = next(key for key, form in forms.items() if form == term and ":nom:" in key)
    return forms[agreement := own.replace("nom", case)], agreement


@cache
def _forms(term: str, kind: str) -> Mapping[str, str]:
    """By agreement."""
    tagged = ((tag.partition(":"), form) for form, tags in inflections(term) for tag in tags)
    return {agreement: form for (own, _, agreement), form in tagged if own == kind}
