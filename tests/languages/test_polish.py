import pytest

from abbr_core.languages import get_language
from abbr_core.lexicon.index import spells

polish = get_language("pl")


def form(lemma, tag):
    return next(i.form for i in polish.inflections(lemma) if tag in i.tags)


@pytest.mark.parametrize(
    ("lemma", "tag", "expected"),
    [
        ("rok", "subst:pl:gen:m3", "lat"),
        ("megawat", "subst:pl:gen:m3", "megawatów"),
        ("megawat", "subst:sg:gen:m3", "megawata"),
        ("pikomol", "subst:pl:gen:m3", "pikomoli"),
        ("Program Operacyjny", "subst:sg:gen:m3", "Programu Operacyjnego"),
        ("koszt", "subst:pl:nom:m3", "koszty"),
        ("małe i średnie firmy", "subst:pl:gen:f", "małych i średnich firm"),
        ("Miasto Jest Nasze", "fixed", "Miasto Jest Nasze"),
        ("profesor", "subst:sg:inst:f", "profesor"),
        ("tak zwany", "adj:sg:gen:f", "tak zwanej"),
        ("wyżej wymieniony", "adj:sg:nom:m3", "wyżej wymieniony"),
        ("bieżący rok", "subst:sg:loc:m3", "bieżącym roku"),
        ("metr kwadratowy", "subst:pl:gen:m3", "metrów kwadratowych"),
        ("kodeks postępowania karnego", "subst:sg:loc:m3", "kodeksie postępowania karnego"),
        ("Dziennik Ustaw", "subst:sg:loc:m3", "Dzienniku Ustaw"),
        ("dehydrogenaza mleczanowa", "subst:sg:loc:f", "dehydrogenazie mleczanowej"),
        ("aminotransferaza alaninowa", "subst:sg:gen:f", "aminotransferazy alaninowej"),
        ("furosemid", "subst:sg:loc:m3", "furosemidzie"),
        ("diuretyk pętlowy", "subst:sg:inst:m3", "diuretykiem pętlowym"),
        ("D-dimer", "subst:pl:gen:m3", "D-dimerów"),
        ("hemoglobina glikowana", "subst:sg:acc:f", "hemoglobinę glikowaną"),
        ("siła mięśniowa", "subst:sg:gen:f", "siły mięśniowej"),
        ("świeżo mrożone osocze", "subst:sg:gen:n", "świeżo mrożonego osocza"),
        ("electrocardiogram", "fixed", "electrocardiogram"),
        ("w sprawie", "fixed", "w sprawie"),
        ("qwerty uiop", "fixed", "qwerty uiop"),
    ],
)
def test_inflects_words_and_phrases(lemma, tag, expected):
    assert form(lemma, tag) == expected
    assert polish.inflections(lemma)[0].form == lemma


@pytest.mark.parametrize(
    ("word", "lemma"), [("mamy", "mieć"), ("Premier", "premier"), ("badania", "badanie")]
)
def test_counts_settle_an_ambiguous_base_form(word, lemma):
    assert polish.lemma(word) == lemma


def test_a_rare_reading_does_not_make_a_common_word():
    assert polish.is_word("temp")
    assert not polish.is_common("temp")
    assert polish.is_common("dom")


@pytest.mark.parametrize(
    ("written", "short", "expected"),
    [("M. in.", "m.in.", True), ("dr.", "dr", True), ("ok", "ok.", False), ("MG", "mg", False)],
)
def test_spellings_of_a_short_form(written, short, expected):
    assert spells(written, short) is expected
