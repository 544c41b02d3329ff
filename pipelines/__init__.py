"""Beam steps that wire `abbr_core` together."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipelines.expand import ExpandAbbreviations

__all__ = ["ExpandAbbreviations"]


def __getattr__(name: str) -> Any:
    # Imported on demand, so that the workers of other jobs load no expander.
    if name == "ExpandAbbreviations":
        from pipelines.expand import ExpandAbbreviations

        return ExpandAbbreviations
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
