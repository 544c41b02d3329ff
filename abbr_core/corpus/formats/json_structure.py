"""Follows JSON's brackets without parsing it: to measure nesting, and to stream an array."""

from collections.abc import Iterator

import numpy as np

from abbr_core.arrays import Ints
from abbr_core.corpus.files import shown
from abbr_core.corpus.formats.protocol import MAX_NESTING
from abbr_core.errors import UnabbrError

_CASE_BIT = 0x20  # Sets `[` to `{`, and `]` to `}`.


def _marks(data: bytes, in_string: bool) -> tuple[Ints, Ints, bool]:
    """Where the brackets and commas outside strings are, and what each adds to the depth.

    Also whether `data` ends inside a string.
    """
    if b"\\" in data:
        data = data.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    codes = np.frombuffer(data, np.uint8)
    folded = codes | _CASE_BIT
    at = np.flatnonzero(
        (folded == ord("{")) | (folded == ord("}")) | (codes == ord(",")) | (codes == ord('"'))
    )
    quote = codes[at] == ord('"')
    quoted = np.logical_xor.accumulate(quote) ^ in_string
    at = at[~quoted & ~quote]
    step = (folded[at] == ord("{")).astype(np.int8) - (folded[at] == ord("}"))
    return at, step, bool(quoted[-1]) if len(quoted) else in_string


def _follow(line: bytes) -> tuple[bool, bool]:
    """Whether a line nests too deep, and if not, whether it ends unclosed."""
    depth, in_string = 0, False
    for chunk in _unsplit_escapes(line[at : at + 2**20] for at in range(0, len(line), 2**20)):
        _, step, in_string = _marks(chunk, in_string)
        if depth + np.cumsum(step).max(initial=0) > MAX_NESTING:
            return True, False
        depth += int(step.sum())
    return False, depth > 0 or in_string


def nests_too_deep(line: bytes) -> bool:
    return _follow(line)[0]


def is_cut_short(line: bytes) -> bool:
    """Whether it is the start of an object that never ends."""
    return line.lstrip().startswith(b"{") and _follow(line)[1]


def items_as_lines(chunks: Iterator[bytes], uri: str, *, in_array: bool) -> Iterator[bytes]:
    """JSON Lines from the items of an array, or from objects that span several lines each."""
    depth, in_string = 0, False
    for chunk in _unsplit_escapes(chunks):
        at, step, in_string = _marks(chunk, in_string)
        after = depth + np.cumsum(step)
        depth += int(step.sum())
        codes = np.frombuffer(chunk.replace(b"\n", b"\r"), np.uint8).copy()
        closes = (step < 0) & (after == 0)
        if in_array:
            codes[at[(step > 0) & (after == 1)]] = ord(" ")
            codes[at[closes | ((step == 0) & (after == 1))]] = ord("\n")
        else:
            codes = np.insert(codes, at[closes] + 1, ord("\n"))
        yield codes.tobytes()
    if depth or in_string:
        raise UnabbrError(
            f"{shown(uri)}: truncated or malformed JSON: a bracket or a quote is never closed. "
            "Copy or export the file again."
        )


def _unsplit_escapes(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The same bytes, with no chunk ending between a backslash and what it escapes."""
    carried = b""
    for chunk in chunks:
        data = carried + chunk
        carried = b"\\" * ((len(data) - len(data.rstrip(b"\\"))) % 2)
        yield data[: len(data) - len(carried)]
    if carried:
        yield carried
