"""The nested columns of `expand` and `tokenize`."""

import numpy as np
import pyarrow as pa

from abbr_core.arrays import Ints
from abbr_core.text.tokens import Tokens

_SPAN = [("start", pa.int32()), ("end", pa.int32())]
PLAIN_TOKENS = pa.list_(pa.struct(_SPAN))


def token_column(tokens: Tokens) -> pa.ListArray:
    """The `tokens` column of `tokenize`, as `PLAIN_TOKENS`."""
    base = np.repeat(tokens.note_offsets[:-1].astype(np.int32), np.diff(tokens.note_tokens))
    return _lists(PLAIN_TOKENS, tokens.note_tokens, [tokens.start - base, tokens.end - base])


def _lists(kind: pa.ListType, offsets: Ints, fields: list[pa.Array | Ints]) -> pa.ListArray:
    arrays = [pa.array(values, f.type) for values, f in zip(fields, kind.value_type, strict=True)]
    items = pa.StructArray.from_arrays(arrays, fields=list(kind.value_type))
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), items, kind)
