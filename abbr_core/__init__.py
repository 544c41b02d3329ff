"""All of the logic of unabbr, free of Beam and click."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from abbr_core.expansion.expander import Expander

__all__ = ["Expander"]


def __getattr__(name: str) -> Any:
    # Imported on demand, so that `unabbr --help` loads neither NumPy nor Arrow.
    if name == "Expander":
        from abbr_core.expansion.expander import Expander

        return Expander
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
