import json

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abbr_core.corpus.counts import Counts
from abbr_core.errors import UnabbrError
from abbr_core.languages.polish import ANALYSER_SHORTS, Polish
from abbr_core.lexicon.senses import Sense
from abbr_core.synth.examples import with_sentence_dots
from abbr_core.synth.generator import Generator, Materials
from abbr_core.synth.phrases import Phrases
from abbr_core.synth.prose import Prose, Spans
from abbr_core.synth.settings import Recipe
from abbr_core.synth.side_files import read_dictionaries
from abbr_core.training.polish_counts import analyser_shorts

SENSES = (
    Sense("r.", "rok"),
    Sense("db.", "dobry"),
    Sense("mm", "milimetr"),
    Sense("OP", "oko prawe"),
    Sense("dom.", "domowy"),
)


def table(note, senses=SENSES, language="pl"):
    generator = Generator(Materials(("dictionary",), senses), Recipe(language))
    return generator.candidates(pa.array(["a"]), [note], Counts())


def found(note, *arguments):
    return [(r["short"], r["form"], r["lemma"]) for r in table(note, *arguments).to_pylist()]


def test_inflected_words_and_phrases_are_found():
    assert found("Dobrego wyniku w oku prawym nie było od roku czy dłużej") == [
        ("Db.", "Dobrego", "dobry"),
        ("r.", "roku", "rok"),
        ("OP", "oku prawym", "oko prawe"),
    ]


def test_english_plurals():
    senses = (Sense("tab", "tablet"),)
    assert found("take two tablets daily", senses, "en") == [("tab", "tablets", "tablet")]


def test_forms_that_the_short_form_cannot_stand_for_are_not():
    assert found("z najlepszym i lepszym od pięciu lat, www.rok.pl, ROKU") == []


def test_both_kinds_of_dot():
    rows = table("Urósł o pięć milimetrów. Zmarł w 1990 roku. Koniec")
    rows = rows.filter(pa.compute.invert(rows["negative"]))
    assert [(r["short"], r["right"][:3]) for r in rows.to_pylist()] == [("mm", ". Z"), ("r", ". K")]
    marked = with_sentence_dots(rows).to_pylist()
    assert [(r["short"], r["right"][:2]) for r in marked] == [("mm.", " Z"), ("r.", " K")]


def test_negatives_are_real_words_that_end_a_sentence_and_are_in_no_dictionary():
    note = "Ma psa. To jego dom. Zna prof. Nowaka, gosp. dom. i xqzw. Boli go noga."
    assert found(note) == [("psa.",) * 3, ("noga.",) * 3]


def test_our_lexicon_and_morfeusz_are_the_default():
    ours, morfeusz = ({(s.short, s.lemma) for s in d} for d in read_dictionaries((), "pl").values())
    assert ("np.", "na przykład") in ours
    assert ("sierż.", "sierżant") in morfeusz


def test_the_list_of_morfeuszs_short_forms_is_current():
    assert ANALYSER_SHORTS.read_text("utf-8").split() == analyser_shorts(Polish().lemma_counts)


def test_wiktionary_extracts(tmp_path):
    entries = [
        {"word": "wyd.", "lang_code": "pl", "pos": "noun", "senses": [
            {"tags": ["abbreviation", "alt-of"], "alt_of": [{"word": "wydanie"}]},
            {"tags": ["abbreviation"], "glosses": ["Abbreviation of wydawca (“publisher”)."]},
        ]},
        {"word": "woj.", "lang_code": "pl", "pos": "abbrev", "senses": [
            {"glosses": ["= wojewoda, wojenny → dotyczący walki"]},
        ]},
        {"word": "kot", "lang_code": "pl", "pos": "noun", "senses": [{"glosses": ["kocur"]}]},
        {"word": "pl", "lang_code": "en", "pos": "abbrev", "senses": [{"glosses": ["plural"]}]},
    ]  # fmt: skip
    path = tmp_path / "extract.jsonl"
    path.write_text("\n".join(map(json.dumps, entries)))
    lemmas = [sense.lemma for sense in read_dictionaries([str(path)], "pl")[str(path)]]
    assert lemmas == ["wydanie", "wydawca", "wojewoda", "wojenny"]
    path.write_text('{"lang_code": "pl"}\n{"lang_code": "pl", ')
    with pytest.raises(UnabbrError, match="line 2"):
        read_dictionaries([str(path)], "pl")


WORD_LISTS = st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=5), max_size=5)


@given(WORD_LISTS, WORD_LISTS)
def test_phrases_are_found_as_a_plain_search_finds_them(phrases, notes):
    wanted, prose = (Prose.of([" ".join(words) for words in texts]) for texts in (phrases, notes))
    bounds = wanted.tokens.note_tokens
    finder = Phrases(wanted.hashes, Spans(bounds[:-1], bounds[1:]))
    spans, which = finder.find(prose.hashes, prose.tokens.note)
    expected = [
        (prose.tokens.note_tokens[n] + at, index)
        for n, note in enumerate(notes)
        for index, phrase in enumerate(phrases)
        for at in range(len(note))
        if note[at : at + len(phrase)] == phrase
    ]
    assert sorted(zip(spans.first, which, strict=True)) == sorted(expected)
    assert np.array_equal(spans.stop - spans.first, np.diff(bounds)[which])
