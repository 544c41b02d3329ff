import pytest

from abbr_core import Expander

ENTRIES = """short,lemma
cc,cubic centimeters
h,hour
t.i.d,three times daily
p.r.n,as needed
"""
REWRITES = """
A 2.65 mm keratome was used. | A 2.65 millimeter keratome was used.
There is a 2 x 3 cm thickening. | There is a 2 x 3 centimeter thickening.
It is 2 x 3 cm in size. | It is 2 x 3 centimeters in size.
Take vitamin A 0.3 mg daily. | Take vitamin A 0.3 milligrams daily.
Blood went into 10 mL glass tubes. | Blood went into 10 milliliter glass tubes.
Drawn 4 hrs post dose. | Drawn 4 hours post dose.
She got 300 mg. Group B got none. | She got 300 milligrams. Group B got none.
Give 0.1 mg, then 1 mg, then 11 mg. | Give 0.1 milligrams, then 1 milligram, then 11 milligrams.
Add 1 cc to a 60 cc syringe. | Add 1 cubic centimeter to a 60 cubic centimeter syringe.
Take it t.i.d. with meals. | Take it three times daily with meals.
Take it t.i.d. Then stop. | Take it three times daily. Then stop.
Take one q.4-6h. p.r.n. for pain. | Take one q.4-6 hours as needed for pain.
He lost 10 mL.,FLUIDS: none | He lost 10 milliliters.,FLUIDS: none
"""


@pytest.fixture(scope="module")
def expander(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "site.csv"
    path.write_text(ENTRIES, "utf-8")
    return Expander.load("en", dictionary=path)


@pytest.mark.parametrize("line", REWRITES.strip().splitlines())
def test_units_take_the_number_and_the_dot_that_their_place_calls_for(expander, line):
    text, expected = line.split(" | ")
    assert expander.expand([text])[0]["expanded_text"] == expected
