import numpy as np
import pytest

from abbr_core import Expander
from abbr_core.errors import UnabbrError
from abbr_core.expansion.decider import Decider
from abbr_core.lexicon.dictionary import read_dictionary
from abbr_core.lexicon.rules import Rules
from abbr_core.models.protocol import Answers
from abbr_core.text.tokens import tokenize

COUNTED = """abbreviation\tsense\tvariation\tCUI\tfrequency
pt\tpatient\tpt_18|Pt_5|pt._1\tc1\t0.9
pt\tphysical therapy\tPT_20\tc2\t0.1
s_p\tstatus post\tS/P_1|s/p_18\tc3\t1
"""
CLINICAL = """"abr","long_form"
AS,aortic stenosis
or,operating room
ALL,acute lymphoblastic leukemia
MS,multiple sclerosis
MS,mitral stenosis
SOB,shortness of breath
IV,intravenous
S1,first heart sound
P1,one pregnancy
q,every
MCP,metacarpophalangeal joint
hr,hour(s)
nd,not distended
pH,ph
CC,cubic centimeter
mEq,milliequivalent
K,potassium
NO,nitric oxide
ed,emergency department
se,side effects
II,two
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "site.csv").write_text(text, encoding)
        return tmp_path / "site.csv"

    return save


def test_a_spreadsheets_file_gives_its_senses_and_rows(saved):
    text = (
        "Nasze skróty\n\nSkrót;Rozwinięcie;Forma;Częstość\nRR;ciśnienie  krwi;;0,5\nNA;null;null;\n"
    )
    first, second = read_dictionary(saved(text, "utf-16"))
    assert (first.short, first.lemma, first.frequency) == ("RR", "ciśnienie krwi", 0.5)
    assert (second.short, second.form, second.frequency, second.evidence) == (
        "NA",
        "null",
        None,
        "site.csv:5",
    )


def test_counted_spellings_favour_different_senses(saved):
    assert {sense.short for sense in read_dictionary(saved(COUNTED))} == {
        "pt",
        "Pt",
        "PT",
        "S/P",
        "s/p",
    }
    (row,) = Expander.load("en", dictionary=saved(COUNTED)).expand(["The pt is s/p fall, needs PT"])
    assert row["expanded_text"] == "The patient is status post fall, needs PT"
    assert row["mentions"][-1]["lemma"] == "physical therapy"


@pytest.mark.parametrize(
    ("note", "expanded"),
    [
        ("Has SOB and severe AS now.", "Has shortness of breath and severe aortic stenosis now."),
        ("Gave it IV over 2 hr", "Gave it intravenous over 2 hours"),
        ("All of it, as or when needed.", None),
        ("DENIES ALL PAIN", None),
        ("History of MS.", None),
        ("Stage IV, from L5 to S1.", None),
        ("Axis IV: moderate. Class IV. Nerves II through IV.", None),
        ("CC: fall. Platelets 201K, NO tremor.", None),
        ("She is G3, P1, and takes 0.5 q.4h.", None),
        ("Gave 5 CC and 20 mEq", "Gave 5 cubic centimeters and 20 milliequivalents"),
        ("The MCP joints on the 2nd day, pH low.", None),
        ("He was MRI'ed, and no worse per se. II. Next, ALL: none.", None),
    ],
)
def test_words_labels_and_guesses_stay_as_they_are(saved, note, expanded):
    (row,) = Expander.load("en", dictionary=saved(CLINICAL)).expand([note])
    assert row["expanded_text"] == (expanded or note)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\nx,y\n", "no header"),
        ("short,lemma\n", "no entries"),
        ("short,lemma\nx,y\nz,\n", "row 3: the long form is empty"),
        ("short,lemma,count\nx,y,many\n", "row 2: the frequency"),
        ("short,lemma,count\nx,y,-1\n", "row 2: the frequency"),
        ("short;lemma;count\nx;y;1,200\n", "thousands or decimals"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(saved, text, message):
    with pytest.raises(UnabbrError, match=f"site.csv.*{message}"):
        read_dictionary(saved(text))


def test_a_spelling_seen_twice_does_not_settle_its_sense(saved):
    rows = "ct\tcomputed tomography\tct_1|CT_17\tc1\t0.5\nct\tcount\tct_2\tc2\t0.5\n"
    expander = Expander.load("en", dictionary=saved(COUNTED + rows))
    (row,) = expander.expand(["The pt had a ct scan."])
    assert row["expanded_text"] == "The patient had a ct scan."


def test_a_sure_model_does_not_pick_a_sense_that_never_has_the_spelling(saved):
    class Patient:
        name, language, shorts = "patient", "en", frozenset()

        def answer(self, mentions):
            guesses = ["patient"] * len(mentions)
            return Answers.of_model(self.name, guesses, guesses, [0.99] * len(mentions))

    senses = read_dictionary(saved(COUNTED.replace("0.9", "9")))
    tokens = tokenize(["The pt has a long PT today"])
    decisions = Decider(Patient(), [senses], Rules(), 0.9).decide(tokens, np.zeros(1, bool))
    assert decisions.mentions.short.filter(decisions.confidence >= 0.9).to_pylist() == ["pt"]


def test_the_end_of_a_dotted_acronym_is_no_entry(saved):
    expander = Expander.load("en", dictionary=saved("short,lemma\nP.,pulse\nR.N.,nurse\n"))
    (row,) = expander.expand(["The R.N. gave P.R.N. doses"])
    assert row["expanded_text"] == "The nurse gave P.R.N. doses"


def test_a_sure_model_does_not_make_abbreviations_of_letters_and_words(saved):
    class Credulous:
        name, language, shorts = "credulous", "en", frozenset({"A", "BE", "met", "SOB"})

        def answer(self, mentions):
            guesses = ["shortness of breath"] * len(mentions)
            return Answers.of_model(self.name, guesses, guesses, [0.99] * len(mentions))

    tokens = tokenize(["A goal was met, TO BE DONE, despite SOB"])
    for dictionaries in ([], [read_dictionary(saved(CLINICAL))]):
        decisions = Decider(Credulous(), dictionaries, Rules(), 0.9).decide(
            tokens, np.zeros(1, bool)
        )
        assert decisions.mentions.short.filter(decisions.confidence >= 0.9).to_pylist() == ["SOB"]


@pytest.mark.parametrize(
    ("share", "applied"), [(0.001, ["intravenous"]), (0.05, []), (0.4, ["inversion"])]
)
def test_a_sure_model_does_not_overturn_counted_frequencies(saved, share, applied):
    class Biased:
        name, language, shorts = "biased", "en", frozenset({"IVN"})

        def answer(self, mentions):
            return Answers.of_model(self.name, ["inversion"], ["inversion"], [0.99])

    rows = f"short,lemma,frequency\nIVN,intravenous,{1 - share}\nIVN,inversion,{share}\n"
    decider = Decider(Biased(), [read_dictionary(saved(rows))], Rules(), 0.9)
    decisions = decider.decide(tokenize(["He was given it by IVN today"]), np.zeros(1, bool))
    assert decisions.lemma[decisions.confidence >= 0.9].tolist() == applied
