"""Corrections that outrank every other source: write one sense as another, or never write it."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from abbr_core.corpus.files import Location, shown
from abbr_core.corpus.tables import read_text
from abbr_core.errors import UnabbrError, check_format_version
from abbr_core.languages.protocol import Language
from abbr_core.lexicon.variants import long_key, singular_short

FORMAT_VERSION = 1
_FIELDS = {"name", "action", "short", "sense", "to"}
_NAMES_SHOWN = 4

_Key = tuple[str, str]


@dataclass(frozen=True)
class Rule:
    name: str
    short: str
    sense: str
    to: str | None
    """The sense to write instead; None deletes."""

    @property
    def key(self) -> _Key:
        return _key(self.short, self.sense)


class Ruled(NamedTuple):
    """What to write; `form` and `lemma` are None where the sense is deleted."""

    form: str | None
    lemma: str | None
    name: str
    """The rule, or the rules of a chain: `rule-1, rule-4`."""


def _key(short: str, sense: str) -> _Key:
    return singular_short(short).rstrip(".").casefold(), long_key(sense)


class Rules:
    """A sense matches whatever its case, hyphens and plurals. Chains are followed to their end."""

    def __init__(self, rules: Iterable[Rule] = (), source: str = "The rules") -> None:
        self.rules = tuple(rules)
        self._by_key: dict[_Key, Rule] = {}
        for rule in self.rules:
            earlier = self._by_key.setdefault(rule.key, rule)
            if earlier.to != rule.to:
                raise UnabbrError(
                    f"{source}: {earlier.name} and {rule.name} say different things about one "
                    "sense. Remove one of them."
                )
        self._ends: dict[_Key, tuple[str | None, tuple[str, ...]]] = {}
        for key in self._by_key:
            self._follow(key, source)
        self._shorts = {short for short, _ in self._by_key}

    def _follow(self, key: _Key, source: str) -> None:
        chain: dict[_Key, Rule] = {}
        lemma: str | None = None
        while key in self._by_key and key not in self._ends:
            if key in chain:
                cycle = [rule.name for rule in chain.values()][list(chain).index(key) :]
                raise UnabbrError(
                    f"{source}: {', '.join(cycle[:_NAMES_SHOWN])} rewrite senses in a circle. "
                    "Remove the rule that leads away from the sense you want."
                )
            chain[key] = rule = self._by_key[key]
            lemma = rule.to
            if lemma is None or (key := _key(rule.short, lemma)) == rule.key:  # only respelled
                break
        lemma, names = self._ends.get(key, (lemma, ()))
        for link, rule in reversed(chain.items()):
            names = (rule.name, *names[-_NAMES_SHOWN + 1 :])
            self._ends[link] = lemma, names

    def __len__(self) -> int:
        return len(self.rules)

    def covers(self, short: str) -> bool:
        return _key(short, "")[0] in self._shorts

    def resolve(self, short: str, lemma: str) -> Ruled | None:
        """None where no rule speaks of this sense."""
        if (end := self._ends.get(_key(short, lemma))) is None:
            return None
        return Ruled(end[0], end[0], ", ".join(end[1]))

    def apply(self, short: str, form: str, lemma: str, language: Language) -> Ruled | None:
        """As `resolve`, with the new sense inflected as `form` was. Not cached."""
        ruled = self.resolve(short, lemma)
        if ruled is None or ruled.lemma is None or form.casefold() == lemma.casefold():
            return ruled
        forms = like_forms(form, lemma, ruled.lemma, language)
        return ruled._replace(form=forms[0]) if forms else ruled

    def with_rule(self, short: str, sense: str, to: str | None) -> Rules:
        """With one more rule, which replaces any earlier one about that sense."""
        return self.with_rules([Rule("", short, sense, to)])

    def with_rules(self, added: Iterable[Rule]) -> Rules:
        """A new rule whose name is empty or taken is given the next free `rule-N`."""
        rules = {rule.key: rule for rule in self.rules}
        taken = {"", *(rule.name for rule in self.rules)}
        free = (name for n in count(len(rules) + 1) if (name := f"rule-{n}") not in taken)
        for rule in added:
            if rule.key not in rules or rules[rule.key].to != rule.to:
                rules.pop(rule.key, None)
                rules[rule.key] = replace(rule, name=next(free)) if rule.name in taken else rule
                taken.add(rules[rule.key].name)
        return Rules(rules.values())

    def to_json(self) -> str:
        entries = [
            {"name": rule.name, "action": "delete" if rule.to is None else "rewrite"}
            | {"short": rule.short, "sense": rule.sense}
            | ({} if rule.to is None else {"to": rule.to})
            for rule in self.rules
        ]
        document = {"format_version": FORMAT_VERSION, "rules": entries}
        return json.dumps(document, indent=1, ensure_ascii=False) + "\n"

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.to_json().encode()).hexdigest()[:16]


@lru_cache(maxsize=1 << 14)
def like_forms(form: str, lemma: str, other: str, language: Language) -> list[str]:
    """The forms of the `other` lemma that are in a number and case that `form` can be in."""
    old = [i for i in language.inflections(lemma) if i.form.casefold() == form.casefold()]
    wanted = {_number_and_case(tag) for inflection in old for tag in inflection.tags}
    inflections = language.inflections(other)
    return [new for new, tags in inflections if not wanted.isdisjoint(map(_number_and_case, tags))]


def _number_and_case(tag: str) -> tuple[str, ...]:
    return tuple(tag.split(":")[1:3])


def read_rules(location: Location, encoding: str | None = None) -> Rules:
    return parse_rules(read_text(location, encoding), shown(location))


def parse_rules(text: str, source: str) -> Rules:
    cure = "Export the rules from `unabbr explore`, or see docs/acronyms.md for the layout."
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise UnabbrError(
            f"{source}, line {error.lineno}: not JSON ({error.msg}). {cure}"
        ) from None
    except RecursionError, ValueError:
        raise UnabbrError(f"{source}: nested too deeply, or a number is too long. {cure}") from None
    version = document.get("format_version") if isinstance(document, dict) else None
    if isinstance(version, int):
        check_format_version(source, version, FORMAT_VERSION)
    if not isinstance(version, int) or not isinstance(document.get("rules"), list):
        raise UnabbrError(f"{source}: expected an object with `format_version` and `rules`. {cure}")
    entries = enumerate(document["rules"], 1)
    return Rules([_rule_of(entry, number, source) for number, entry in entries], source)


def _rule_of(entry: Any, number: int, source: str) -> Rule:
    place = f"{source}, rule {number}"
    if not isinstance(entry, Mapping) or entry.get("action") not in ("rewrite", "delete"):
        raise UnabbrError(f'{place}: expected an object whose "action" is "rewrite" or "delete".')
    wanted = _FIELDS - ({"to"} if entry["action"] == "delete" else set())
    if unknown := sorted(entry.keys() - wanted):
        raise UnabbrError(f"{place}: a {entry['action']} rule has no field {unknown[0]!r}.")
    fields = {"name": f"rule-{number}", **entry}
    for field in sorted(wanted):
        value = fields.get(field)
        if (
            not isinstance(value, str)
            or not value.strip()
            or not " ".join(value.split()).isprintable()
        ):
            raise UnabbrError(f'{place}: "{field}" must be printable text that is not empty.')
        fields[field] = " ".join(value.split())
    return Rule(fields["name"], fields["short"], fields["sense"], fields.get("to"))
