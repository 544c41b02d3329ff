import pytest

from abbr_core import Expander


@pytest.fixture(scope="module")
def keeps_dot():
    expander = Expander.load("pl")

    def judge(note):
        """Of the short form that `|` follows."""
        end = note.index("|")
        (row,) = expander.expand([note.replace("|", "")])
        (mention,) = (m for m in row["mentions"] if m["end"] in (end - 1, end))
        assert mention["applied"]
        return mention["end"] < end

    return judge


@pytest.mark.parametrize(
    "note",
    [
        "W 2019 r.| Polska kupiła samoloty.",
        "Wojna trwa\n24 lutego 2022 r.| Rosja rozpoczęła inwazję.",
        "Było cicho. Jesienią 1983 r.| Najder wyjechał.",
        "Kiedy w 1979 r.| Armia Radziecka wkroczyła, uciekł.",
        "Wg danych GUS w I kw. br.| PKB wzrósł.",
        "Premier: Do 2030 r.| Polska dogoni Włochy.",
        "Zbudowany w 1956 r.| Gloster Meteor stoi w muzeum.",
        "Był tu w 2010 r.| Jan Nowak.",
        "Straty są duże na okupowanym od 2014 r.| Krymie.",
        "Widać tam wizerunek zmarłej we wrześniu 2022 r.| Elżbiety.",
        "Handel rośnie, a w 2022 r.| Polska zajęła wysokie miejsce.",
        "W latach 30. XX w.| Menten wyjechał.",
        "Mieszkało tam 3 tys.| Żydów.",
        "20 proc.| MŚP widzi ryzyko.",
        "Tak mówi ustawa z 29 sierpnia 1997 r.| – Prawo bankowe.",
        "Spotkanie będzie o godz.| 12 - powiedział poseł.",
        "Wygrał Kowalski (26 pkt.|) Nowak był drugi.",
        "Zmienia się ustawę (Dz. U. poz. 5, z późn. zm.|[3])\nw art. 8",
    ],
)
def test_the_sentence_goes_on(keeps_dot, note):
    assert not keeps_dot(note)


@pytest.mark.parametrize(
    "note",
    [
        "Ruszył w maju 2019 r.| 31 maja dotarł do Gorzowa.",
        "Doszło do tego w 2022 r.| 22-latek uciekł.",
        "To stary obiekt, zbudowany w 1913 r.| Hala wciąż działa.",
        "Mieszkał w domu zbudowanym w 1913 r.| Budynku już nie ma.",
        "Kupił powieść Verne’a z 1866 r.| Bohater szuka bieguna.",
        "Zysk wzrósł, ale tylko o 3 proc.| Inwestorzy są spokojni.",
        "Wzrosło to do 11 proc.| Takich wyników nie było od lat.",
        "Umowy wygasają z dniem\n30 czerwca 1999 r.| Przepisy te stosuje się dalej.",
        "Operowany w 2019 r.| Ketonal doraźnie.",
        "W wywiadzie kaszel od 2 tyg.| Pacjent nie gorączkuje.",
        "Kontrola za 2 tyg.| Zalecono dietę.",
        "Wrócił. (Było to w 1990 r.|) Potem znów wyjechał.",
    ],
)
def test_the_dot_also_ends_the_sentence(keeps_dot, note):
    assert keeps_dot(note)
