"""The types of the columns that `expand` and `tokenize` add to a note."""

import pyarrow as pa

_SPAN = [("start", pa.int32()), ("end", pa.int32())]
_EXPANDED_SPAN = [("expanded_start", pa.int32()), ("expanded_end", pa.int32())]
_ANSWER = [("form", pa.string()), ("lemma", pa.string())]

PLAIN_TOKENS = pa.list_(pa.struct(_SPAN))
TOKENS = pa.list_(pa.struct([*_EXPANDED_SPAN, *_SPAN, ("mention", pa.int32())]))
VOTE_LIST = pa.list_(pa.struct([("model", pa.string()), *_ANSWER, ("confidence", pa.float32())]))
MENTIONS = pa.list_(
    pa.struct(
        [
            *_SPAN,
            *_EXPANDED_SPAN,
            ("short", pa.string()),
            *_ANSWER,
            ("applied", pa.bool_()),
            ("confidence", pa.float32()),
            ("method", pa.string()),
            ("evidence", pa.string()),
            ("votes", VOTE_LIST),
        ]
    )
)
EXPANSION = pa.schema({"expanded_text": pa.string(), "tokens": TOKENS, "mentions": MENTIONS})
