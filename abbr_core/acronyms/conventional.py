"""Definitions that no alignment finds, such as `thyroxine (T4)`, from a list that we wrote."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.acronyms.brackets import Layout, Sites
from abbr_core.arrays import flags
from abbr_core.text.tokens import Tokens


@cache
def _names() -> dict[str, list[str]]:
    """For each short form, in lower case and the longest first."""
    names: dict[str, list[str]] = {}
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            shorts, listed = (cell.split(", ") for cell in line.split(" | "))
            for short in shorts:
                names.setdefault(short, []).extend(map(str.lower, listed))
    return {short: sorted(listed, key=len, reverse=True) for short, listed in names.items()}


def conventional_sites(tokens: Tokens, sites: Sites) -> Iterator[tuple[int, int]]:
    """Each site that a listed name stands before, and the first token of that name."""
    shorts = tokens.slices(tokens.start[sites.short_first], tokens.end[sites.short_stop - 1])
    listed = flags(pc.is_in(shorts, pa.array(list(_names()))))
    which = np.flatnonzero(listed & (sites.layout <= Layout.SHORT_OPENS_BRACKETS))
    for site, short in zip(which.tolist(), shorts.take(which).to_pylist(), strict=True):
        floor, end = tokens.start[sites.long_floor[site]], tokens.end[sites.long_stop[site] - 1]
        for name in _names()[short]:
            start = end - len(name)
            if start >= floor and tokens.text[start:end].lower() == name:
                # Not the tail of `desmethyl-estradiol`, nor of `noradrenaline`.
                if start == floor or tokens.text[start - 1] in " \n\t.([":
                    yield site, int(np.searchsorted(tokens.start, start))
                break
