"""What each language knows about its words."""

from functools import cache

from abbr_core.errors import UnabbrError
from abbr_core.languages.protocol import Language


@cache
def get_language(code: str) -> Language:
    if code == "pl":
        from abbr_core.languages.polish import Polish

        return Polish()
    if code == "en":
        from abbr_core.languages.english import English

        return English()
    raise UnabbrError(f"There is no lexicon for the language {code!r}: use --language pl or en.")
