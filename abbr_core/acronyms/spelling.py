"""British or American spelling, which decides between `anaemia` and `anemia`."""

import numpy as np
import pyarrow.compute as pc

from abbr_core.arrays import Floats, flags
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


def britishness(tokens: Tokens) -> Floats:
    """For each note, from -1 to 1; 0 where no word of it tells."""
    either = flags(pc.match_substring_regex(tokens.lower_types, f"{_BRITISH}|{_AMERICAN}"))
    british, american = either.copy(), either.copy()
    for side, pattern in ((british, _BRITISH), (american, _AMERICAN)):
        side[either] = flags(pc.match_substring_regex(tokens.lower_types.filter(either), pattern))
    telling = np.flatnonzero((british != american)[tokens.type_id])
    note = np.searchsorted(tokens.note_tokens, telling, "right") - 1
    votes, size = np.where(british[tokens.type_id[telling]], 1, -1), len(tokens.notes)
    return np.bincount(note, votes, size) / (np.bincount(note, minlength=size) + 1)
