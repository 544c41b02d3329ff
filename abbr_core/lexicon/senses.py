"""A short form's senses."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Sense:
    """One thing that a short form can stand for."""

    short: str
    """As it is written, with its dots."""
    lemma: str
    form: str = ""
    """The only form that it takes; empty where the lemma inflects to fit."""
    frequency: float | None = None
    """A count or share, comparable among one short form's senses from one source."""
    evidence: str = ""
    """Where the entry stands, such as `site.csv:12`."""
