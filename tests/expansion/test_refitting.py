import pytest
from hypothesis import given
from hypothesis import strategies as st

from abbr_core import Expander

ENTRIES = """short,lemma
NT,nadciśnienie tętnicze
RZS,reumatoidalne zapalenie stawów
TK,tomografia komputerowa
POZ,podstawowa opieka zdrowotna
pac.,pacjent
lek.,lekarz
obj.,objaw
przewl.,przewlekły
niewyd.,niewydolność
pr,prawidłowy
b.z.,bez zmian
AF,migotanie przedsionków.
ASA,kwas acetylosalicylowy (ang. acetylsalicylic acid)
"""
FITS = """
Pac. lat 67 z NT i RZS. | pacjent; nadciśnieniem tętniczym; reumatoidalnym zapaleniem stawów
Chory z przewl. niewyd. serca. | przewlekłą; niewydolnością
Chora bez obj. niewyd. nerek. | objawów; niewydolności
Kontrola u lek. POZ za tydzień. | lekarza; podstawowej opieki zdrowotnej
Należy wykonać TK głowy. | tomografię komputerową
Chory z AF, leczony ASA. | migotaniem przedsionków; kwasem acetylosalicylowym
Zbadano pac. Zalecono kontrolę. | pacjenta
Ma problemy z RZS. | reumatoidalnym zapaleniem stawów
U matki NT, u ojca AF. | nadciśnienie tętnicze; migotanie przedsionków
Zgłasza przewl. bóle głowy. | przewlekłe
Podano 250 ml 0,9% roztw. soli. | mililitrów; roztworu
Prosił o informacje dot. leczenia. | dotyczące
Pacjenta przyjęto wczoraj do szpitala z powodu¶niewyd. serca. | niewydolności
Chory z¶NT. | nadciśnieniem tętniczym
Ból brzucha¶niewyd. serca | niewydolność
NT | nadciśnienie tętnicze
W wywiadzie NT. | nadciśnienie tętnicze
Gardło pr, migdałki pr, skóra pr. | prawidłowe; prawidłowe; prawidłowa
"""


@pytest.fixture(scope="module")
def expander(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "site.csv"
    path.write_text(ENTRIES, "utf-8")
    return Expander.load("pl", dictionary=path)


@pytest.mark.parametrize("line", FITS.strip().splitlines())
def test_listed_senses_fit_their_neighbours(expander, line):
    note, forms = line.split(" | ")
    (row,) = expander.expand([note.replace("¶", "\n")])
    assert "; ".join(m["form"].lower() for m in row["mentions"] if m["applied"]) == forms


def test_a_finding_without_a_verb_keeps_its_full_stop(expander):
    (row,) = expander.expand(["W badaniu głowy b.z. Wzrost ciśnienia."])
    assert row["expanded_text"] == "W badaniu głowy bez zmian. Wzrost ciśnienia."


WORDS = [line.split(",")[0] for line in ENTRIES.split("\n")[1:]]
WORDS += ["z", "i", ",", ".", "\n", "5", "chory", "nowym", "się", "na", "serca", "(", "🙂"]
WORDS += ['"pac."', '"qx."']


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join), max_size=4))
def test_forms_do_not_depend_on_the_other_notes(expander, notes):
    alone = [expander.expand([note])[0]["expanded_text"] for note in notes]
    assert [row["expanded_text"] for row in expander.expand(notes)] == alone
