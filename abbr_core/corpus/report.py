"""The page `_report.html`: a run's counts in plots, beside those of the run before.

It is drawn from the manifest alone, which holds no note text but spellings found in many notes.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any

from abbr_core.corpus.counts import MIN_NOTES_TO_SHOW

_MOST_BARS = 20
_VOLUME = {
    "records": "records read",
    "rows": "notes accepted",
    "rejects": "records rejected",
    "other_language": "notes in another language",
    **{name: f"mentions {name}" for name in ("applied", "abstained", "unresolved")},
}
_TITLES = {
    "methods": "Mentions by method",
    "confidence": "Mentions by confidence",
    "rejects": "Rejects by reason",
    "expansions": "Most frequent expansions",
    "unresolved": "Most frequent unresolved short forms",
}

Amounts = Mapping[str, int]


@dataclass(frozen=True)
class _Bar:
    label: str
    now: int | None
    before: int | None
    """None where the amount is not known, which is not the same as none found."""


@dataclass(frozen=True)
class _Plot:
    title: str
    bars: list[_Bar]
    upright: bool = False
    """A histogram, whose labels are its bins."""

    @property
    def scale(self) -> int:
        return max([1, *(amount or 0 for bar in self.bars for amount in (bar.now, bar.before))])


def render_report(manifest: Mapping[str, Any]) -> str:
    """One self-contained page, with no script."""
    from jinja2 import Environment, StrictUndefined

    run, previous = manifest["last_run"], manifest.get("previous_run")
    source = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(source).render(
        job=manifest["job"],
        run=run,
        previous=previous,
        totals=manifest["counts"]["counters"],
        plots=_plots(run["counts"], previous and previous["counts"]),
        min_notes=MIN_NOTES_TO_SHOW,
    )


def _plots(now: Mapping[str, Any], before: Mapping[str, Any] | None) -> list[_Plot]:
    earlier = before or {"counters": {}, "tallies": {}, "forms": {}}
    absent = 0 if before else None

    def bars(ours: Amounts, theirs: Amounts, missing: tuple[int | None, int | None]) -> list[_Bar]:
        labels = sorted({*ours, *theirs}, key=lambda k: (-ours.get(k, 0), -theirs.get(k, 0), k))
        return [_Bar(k, ours.get(k, missing[0]), theirs.get(k, missing[1])) for k in labels]

    counters = [_labelled(counts["counters"]) for counts in (now, earlier)]
    plots = [_Plot("Volume", bars(counters[0], counters[1], (0, absent)))]
    for name in _in_order({"rejects", *now["tallies"], *earlier["tallies"]}):
        found = bars(now["tallies"].get(name, {}), earlier["tallies"].get(name, {}), (0, absent))
        if upright := name == "confidence":
            found.sort(key=lambda bar: bar.label)
        plots.append(_Plot(_title(name), found[: 2 * _MOST_BARS], upright))
    of_expand = ("expansions", "unresolved") if "methods" in now["tallies"] else ()
    for name in _in_order({*of_expand, *now["forms"], *earlier["forms"]}):
        ours, theirs = (
            {form: uses for form, (uses, _) in counts["forms"].get(name, {}).items()}
            for counts in (now, earlier)
        )
        plots.append(_Plot(_title(name), bars(ours, theirs, (None, None))[:_MOST_BARS]))
    return plots


def _labelled(counters: Amounts) -> Amounts:
    # Bytes would dwarf every other bar; the table above the plots has them.
    return {
        _VOLUME.get(name, name.replace("_", " ")): amount
        for name, amount in counters.items()
        if not name.endswith("_bytes")
    }


def _in_order(names: set[str]) -> list[str]:
    return [*(name for name in _TITLES if name in names), *sorted(names - _TITLES.keys())]


def _title(name: str) -> str:
    return _TITLES.get(name, name.replace("_", " ").capitalize())
