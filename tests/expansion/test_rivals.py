import json

import pytest

from abbr_core import Expander
from abbr_core.lexicon.rivals import own_and_others, rivals_by_short

ENTRIES = """short,lemma
MAC,Mycobacterium avium complex
CVA,stroke
LAD,left anterior descending artery
PT,physiotherapy
IM,intramuscular
PE,pulmonary embolism
BS,bowel sounds
SCDs,sickle cell diseases
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "site.csv"
    path.write_text(ENTRIES, "utf-8")
    return path


@pytest.fixture(scope="module")
def expander(site):
    return Expander.load("en", dictionary=site)


def applied(expander, text):
    return [mention["applied"] for mention in expander.expand([text])[0]["mentions"]]


@pytest.mark.parametrize(
    ("text", "rival"),
    [
        ("The case was done under MAC today.", "monitored anesthesia care"),
        ("There is no CVA tenderness.", "costovertebral angle"),
        ("Neck supple, with shotty LAD.", "lymphadenopathy"),
        ("Her PT pulses are faint.", "posterior tibial"),
        ("Her legs are in SCDs now.", "sequential compression device"),
        ("An IM nail was placed.", "intramedullary"),
        ("She feels well.\nPE: in no distress", "physical examination"),
    ],
)
def test_an_entry_is_held_back_among_the_words_of_another_sense(expander, text, rival):
    (row,) = expander.expand([text])
    assert row["expanded_text"] == text
    assert [mention["evidence"] for mention in row["mentions"]] == [f"it may be {rival}"]


@pytest.mark.parametrize(
    "text",
    [
        "He had MAC last year.",
        "She had an acute CVA with aphasia.",
        "A stent was placed in the proximal LAD.",
        "She starts outpatient PT for strengthening.",
        "Give it IM today.",
        "Suspected PE: start heparin.",
        "No wheezing or rales were heard. The abdomen has active BS today.",
    ],
)
def test_an_entry_is_applied_where_no_other_sense_is_nearer(expander, text):
    assert applied(expander, text) == [True]


def test_a_cue_reaches_the_other_uses_in_its_note_but_not_other_notes(expander):
    filler = " She was seen again in the afternoon, and had no new complaints at all. " * 2
    cued, bare = "It was done under MAC today.", "We discussed MAC again."
    assert applied(expander, cued + filler + bare) == [False, False]
    assert applied(expander, f"{cued}{filler}She takes a MAC prophylaxis.") == [False, True]
    assert expander.expand([cued, bare])[1]["mentions"][0]["applied"]


def test_a_definition_or_a_rule_outranks_the_cues(expander, site, tmp_path):
    text = "We measured the minimum alveolar concentration (MAC). Anesthesia was kept at one MAC."
    assert expander.expand([text])[0]["expanded_text"].endswith("alveolar concentration.")

    rule = {"short": "MAC", "sense": "Mycobacterium avium complex", "to": "conscious sedation"}
    rules = tmp_path / "rules.json"
    rules.write_text(json.dumps({"format_version": 1, "rules": [rule | {"action": "rewrite"}]}))
    (row,) = Expander.load("en", dictionary=site, rules=rules).expand(["It was done under MAC."])
    assert row["expanded_text"] == "It was done under conscious sedation."


POLISH = """
Podano 1 g IV przed zabiegiem. | Retinopatia w stopniu IV.
Chory po wszczepieniu ICD. | Rozpoznanie według ICD 10.
Przyjmuje ASA 75 mg. | Ryzyko w skali ASA 2.
Wykonano MR głowy. | Przyjmuje Diaprel MR 60 mg.
Chory z NT i cukrzycą. | Ciąża pojedyncza, NT 1,5 mm.
Oznaczono stężenie PTH. | Oznaczono stężenie parathormonu PTH.
"""


@pytest.fixture(scope="module")
def polish(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "site.csv"
    entries = (
        "IV,dożylnie;ICD,kardiowerter;ASA,aspiryna;MR,rezonans;NT,nadciśnienie;PTH,parathormon"
    )
    path.write_text("\n".join(["short,lemma", *entries.split(";")]), "utf-8")
    return Expander.load("pl", dictionary=path)


@pytest.mark.parametrize("line", POLISH.strip().splitlines())
def test_a_polish_acronym_is_applied_only_where_it_is_the_entry(polish, line):
    rows = polish.expand(line.split(" | "))
    found = [[m["applied"] for m in row["mentions"] if m["short"].isupper()] for row in rows]
    assert found == [[True], [False]]


@pytest.mark.parametrize("language", ["en", "pl"])
def test_each_listed_name_finds_its_own_sense_and_each_cue_is_well_formed(language):
    for short, rivals in rivals_by_short(language).items():
        for rival in rivals:
            found = [own_and_others(short, name, language)[0] for name in rival.names]
            assert found == [rival] * len(found), short
            assert not any("{" in cue or cue != cue.lower() for cue in rival.cues), short
            assert rival.distance("zzz ¤ zzz") == float("inf"), short
