"""Places where letters that look like an abbreviation are something else."""

import numpy as np

from abbr_core.arrays import Bools, Ints, is_any, ranges
from abbr_core.text.cues import are_acronyms, is_capitalised, tokens_among
from abbr_core.text.mentions import Mentions
from abbr_core.text.tokens import NUMBER, SYMBOL, WORD, Tokens

_DOT = ord(".")
_MAY_TOUCH_BEFORE = "([{„“\"'‘«»/,;:–—~<>≤≥=+•"
_REFERENCE_REACH = 12
_REFERENCES = frozenset(
    """art ust pkt poz nr lit par rozdz artykuł artykułu artykule rozdział rozdziału rozdziale dział
    dziale załącznik załączniku załącznika klasa klasy klasie kl ul al pl os ulicy ryc rys tab
    tabela tabeli fig figure table section §""".split()  # noqa: SIM905
)


def within_words(mentions: Mentions) -> Bools:
    """Part of a longer word: `5-proc.`, `r&b.`, `k…a.`, `mg-owy`, `mg%`, `min⁻¹`, `pd.-wsch.`."""
    tokens, first, stop = mentions.tokens, mentions.first, mentions.stop
    earlier, last, following, beyond, farther = mentions.neighbours(2, 3).T
    follows_mention = np.isin(first, stop, kind="table") & (tokens.initials(last) == _DOT)
    follows_mention &= ~(_is_lone_capital(tokens, earlier) & _is_lone_capital(tokens, first))
    follows_number = (tokens.kinds(last) == NUMBER) | is_any(tokens.initials(last), "½¼¾")
    follows_number |= (tokens.initials(last) == _DOT) & (tokens.kinds(earlier) == NUMBER)
    after_bullet = is_any(tokens.initials(last), "-*") & ~tokens.glued[last]
    may_touch = is_any(tokens.initials(last), _MAY_TOUCH_BEFORE)
    is_apostrophe = is_any(tokens.initials(last), "'‘") & tokens.glued[last]  # `MRI'ed`
    may_touch &= ~(is_apostrophe & (tokens.kinds(earlier) == WORD))
    joined = tokens.glued[first] & ~(follows_mention | follows_number | after_bullet | may_touch)

    dotless = tokens.initials(stop - 1) != _DOT
    carries_on = is_any(tokens.initials(following), "-'’&") & tokens.glued[beyond] & (beyond >= 0)
    carries_on &= (tokens.kinds(beyond) == WORD) | is_capitalised(tokens, first)  # `HPV-16`
    carries_on |= (tokens.kinds(following) != SYMBOL) | is_any(tokens.initials(following), "²³%^{")
    is_one = (tokens.initials(beyond) == ord("1")) & (
        tokens.end[beyond] - tokens.start[beyond] == 1
    )
    carries_on |= (tokens.initials(following) == ord("−")) & is_one
    carries_on |= tokens.initials(following) == ord("⁻")
    is_half = ~dotless & (tokens.initials(following) == ord("-")) & tokens.glued[beyond]
    is_half &= (tokens.kinds(beyond) == WORD) & (tokens.initials(farther) == _DOT)
    is_half &= ~is_capitalised(tokens, beyond) & ~follows_number
    is_closing_tag = (tokens.initials(last) == ord("/")) & (tokens.initials(following) == ord(">"))
    runs_on = tokens.glued[stop] & ((dotless & carries_on) | is_half)
    inside: Bools = joined | is_closing_tag | runs_on
    return inside


def _is_lone_capital(tokens: Tokens, places: Ints) -> Bools:
    """Two of them with a dot between belong together: `P.R.N.` holds no `R.N.`."""
    lone: Bools = is_capitalised(tokens, places) & (tokens.end[places] - tokens.start[places] == 1)
    return lone


def within_addresses(mentions: Mentions) -> Bools:
    """Part of a URL, an e-mail address, a path, a file name or an identifier."""
    tokens = mentions.tokens
    chunk_starts = np.flatnonzero(~tokens.glued)
    chunks = np.searchsorted(chunk_starts, [mentions.first, mentions.stop - 1], "right")
    near = np.flatnonzero(np.bincount(chunks.ravel()))
    symbols = ranges(chunk_starts[near - 1], chunk_starts[near] - chunk_starts[near - 1])
    symbols = symbols[(tokens.kind[symbols] == SYMBOL) & tokens.glued[symbols + 1]]
    character, following = tokens.initials(symbols), tokens.initials(symbols + 1)
    marks = is_any(character, "@\\_#") | ((character == ord(":")) & (following == ord("/")))
    marks |= (character == ord("/")) & ~tokens.glued[symbols] & (tokens.kind[symbols + 1] == WORD)
    # `onet.pl` and `wynik.PDF`, but neither `m.in.` and `ul.Długa` nor a missing space.
    dots = (character == _DOT) & tokens.glued[symbols] & (tokens.kind[symbols + 1] == WORD)
    second_letter = np.minimum(tokens.start[symbols + 1] + 1, tokens.end[symbols + 1] - 1)
    is_title = is_capitalised(tokens, symbols + 1) & (tokens.code_points[second_letter] > ord("Z"))
    owned = np.zeros(len(tokens) + 1, bool)
    owned[ranges(mentions.first, mentions.stop - mentions.first)] = True
    dots &= ~is_title & ~(owned[symbols] & owned[symbols + 1] & _ends_in_dot(mentions, symbols + 1))
    tainted = np.zeros(len(chunk_starts) + 1, bool)
    tainted[np.searchsorted(chunk_starts, symbols[marks | dots], "right")] = True
    inside: Bools = tainted[chunks[0]] | tainted[chunks[1]]
    return inside


def _ends_in_dot(mentions: Mentions, places: Ints) -> Bools:
    """Whether a token lies inside a mention, or begins one that has its own dot (`ks.prof.`)."""
    dotless = mentions.tokens.initials(mentions.stop - 1) != _DOT
    return ~np.isin(places, mentions.first[dotless], kind="table")


def are_labels(mentions: Mentions) -> Bools:
    """The letter of a list's item (`b.`, `g)`), or of a numbered provision (`art. 5g`)."""
    tokens, labels = mentions.tokens, np.zeros(len(mentions), bool)
    dotted = tokens.initials(mentions.stop - 1) == _DOT
    letters = mentions.end - mentions.start - dotted
    last, following = mentions.neighbours(1, 1).T
    after_number = tokens.kinds(last) == NUMBER
    is_year = after_number & (tokens.initials(mentions.first) == ord("r"))
    single = (letters == 1) & ~is_year
    closed = dotted | (tokens.initials(following) == ord(")"))
    glued = after_number & tokens.glued[mentions.first]

    opens_item = tokens.opens_line(mentions.first) | is_any(tokens.initials(last), ":;•")
    labels |= single & closed & (opens_item | (glued & tokens.opens_line(last)))
    labels[single & dotted] |= _in_sequence(mentions.take(single & dotted))

    rows = np.flatnonzero((glued & (letters <= 2) & ~is_year) | (after_number & single & ~dotted))
    nearby = mentions.take(rows).neighbours(_REFERENCE_REACH, 0)
    refers = tokens_among(tokens, nearby, _REFERENCES)
    # A list of provisions names them once: `art. 5a, 5b i 5g`.
    labels[rows] |= refers[:, -3:].any(axis=1) | ((single & glued)[rows] & refers.any(axis=1))
    return labels


def _in_sequence(letters: Mentions) -> Bools:
    """`b.` in a note that also has `a.` on its own, and so on up to `f.`."""
    tokens = letters.tokens
    letter = tokens.initials(letters.first)
    if not (early := (letter > ord("a")) & (letter <= ord("f"))).any():
        return early
    dots = np.flatnonzero(tokens.code_points == _DOT)
    lone = np.searchsorted(tokens.start, dots[tokens.code_points[dots - 1] <= ord("e")] - 1)
    lone = lone[(tokens.end[lone] - tokens.start[lone] == 1) & ~tokens.glued[lone]]
    notes = np.searchsorted(tokens.note_tokens, lone, "right") - 1
    return early & np.isin(letters.note << 21 | letter - 1, notes << 21 | tokens.initials(lone))


def are_glosses(mentions: Mentions) -> Bools:
    """An acronym alone in brackets, which most likely follows its own long form."""
    tokens = mentions.tokens
    last, following = (tokens.initials(side) for side in mentions.neighbours(1, 1).T)
    return (last == ord("(")) & (following == ord(")")) & are_acronyms(mentions)  # type: ignore[no-any-return]
