"""British or American spelling, which decides between `anaemia` and `anemia`."""

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Floats, Ints, flags, offsets_of, ranges
from abbr_core.text.tokens import Tokens

_STEMS = "(tum|col|behavi|fav|lab|neighb|harb)"
_VERBS = "(al|an|ar|er|il|im|it|om|on|or)"
_BRITISH = (
    rf"haem|aemi|^oe|^foet|rrhoea|paed|^anaes|sulph|^{_STEMS}our|\w\w{_VERBS}is(ed|ation|ing)$"
    "|lysed$|centre|fibre|litre|^programme$|^whilst|(label|signal|model)l|trophin|^ageing"
)
_AMERICAN = (
    rf"^hem[ao]|[^ad]emi[ac]|^e(strog|strad|dem|soph)|rrhea|^pedia|^anes|sulf|^{_STEMS}or(s|al)?$"
    rf"|{_VERBS}iz(ed|ation|ing)$|lyzed$|center|fiber|liters?$|(label|signal|model)(ed|ing)|tropin"
)


def britishness(tokens: Tokens, notes: Ints) -> Floats:
    """For each of `notes`, from -1 to 1; 0 where no word of it tells."""
    sizes = np.diff(tokens.note_tokens)[notes]
    type_id = tokens.type_id[ranges(tokens.note_tokens[notes], sizes)]
    lean = np.zeros(len(tokens.types), np.int8)
    used = np.flatnonzero(np.bincount(type_id))
    for side, pattern in ((1, _BRITISH), (-1, _AMERICAN)):
        lean[used] += side * flags(pc.match_substring_regex(tokens.lower_types.take(used), pattern))
    telling = np.flatnonzero(lean[type_id])
    row = np.searchsorted(offsets_of(sizes), telling, "right") - 1
    votes = np.bincount(row, lean[type_id[telling]], len(notes))
    return votes / (np.bincount(row, minlength=len(notes)) + 1)
