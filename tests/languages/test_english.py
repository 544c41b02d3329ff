import pytest

from abbr_core.languages import get_language
from abbr_core.languages.english import plural, singular
from abbr_core.lexicon.variants import long_key, meaning_key


def test_words_are_told_from_abbreviations():
    english = get_language("en")
    assert all(map(english.is_word, ["as", "or", "ALL", "pet", "os", "Fast", "patients"]))
    assert not any(map(english.is_word, ["pt", "hx", "mg", "neg", "meds", "Crohn", ""]))


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("range of motion", "ranges of motion"),
        ("mile per hour", "miles per hour"),
        ("monoclonal antibody", "monoclonal antibodies"),
        ("meta-analysis", "meta-analyses"),
        ("ventricular complex", "ventricular complexes"),
        ("herpes virus", "herpes viruses"),
        ("serious AE", "serious AEs"),
        ("nurse midwife", "nurse midwives"),
        ("trait locus", "trait loci"),
        ("oxygen species", "oxygen species"),
        ("interleukin-6", "interleukin-6"),
    ],
)
def test_number(one, many):
    assert (plural(one), plural(many), singular(many), singular(one)) == (many, many, one, one)


def test_keys_join_variants_and_nothing_else():
    assert long_key("Crohn's Diseases") == long_key("crohn-disease")
    assert long_key("CD4+ cell") != long_key("CD4 cell")
    assert long_key("aplastic anaemia") != long_key("aplastic anemia")
    assert meaning_key("aplastic anaemia") == meaning_key("aplastic anemia")
