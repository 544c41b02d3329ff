"""Keys under which the lexical variants of a short form, or of a long form, meet."""

import re
import unicodedata
from functools import lru_cache

from abbr_core.languages.english import singular_word

_POSSESSIVE = re.compile(r"['’]s\b")
_WORDS = re.compile(r"[^\W\d_]+|\d+|\+|(?<=\()[-−](?=\))")
_AMERICAN = {
    "ae": "e", "oe": "e", "sulph": "sulf", "trophi": "tropi", "our": "or", "isation": "ization",
    "ised": "ized", "ising": "izing", "centre": "center", "fibre": "fiber", "litre": "liter",
    "metre": "meter", "programme": "program",
}  # fmt: skip
_BRITISH = re.compile("|".join(_AMERICAN))


@lru_cache(maxsize=1 << 14)
def is_plural_short(short: str) -> bool:
    """True of `SNPs` and `mAbs`, but not of `AIDS`, `Ras`, `Ms` or `Vss`."""
    one_s = len(short) > 2 and short[-1] == "s" and short[-2] != "s"
    return one_s and sum(map(str.isupper, short)) > short[0].isupper()


def singular_short(short: str) -> str:
    return short[:-1] if is_plural_short(short) else short


@lru_cache(maxsize=1 << 16)
def long_key(long: str) -> str:
    """The same for long forms that differ only in case, hyphens, spaces or English plurals."""
    text = _POSSESSIVE.sub("", unicodedata.normalize("NFC", long).casefold())
    return "".join(map(singular_word, _WORDS.findall(text))) or text


@lru_cache(maxsize=1 << 16)
def meaning_key(long: str) -> str:
    """Wider than `long_key`: British spelling, articles and the order of words do not count."""
    words = (long_key(word) for word in re.split(r"[\s‐‑–-]+", long) if word not in ("the", "of"))
    return "".join(sorted(_BRITISH.sub(lambda found: _AMERICAN[found[0]], word) for word in words))
