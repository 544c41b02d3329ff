import json

import pytest

from abbr_core import Expander
from abbr_core.errors import UnabbrError
from abbr_core.languages import get_language
from abbr_core.lexicon.rules import Rule, Rules, parse_rules, read_rules


def chain(*links):
    return Rules(Rule(f"r{n}", "AB", sense, to) for n, (sense, to) in enumerate(links, 1))


def document(*rules, version=1):
    return json.dumps({"format_version": version, "rules": rules})


def test_a_sense_matches_in_any_case_hyphenation_or_number():
    rules = chain(("alpha-blocker", "adrenergic blocker"))
    ruled = rules.apply("ABs", "Alpha blockers", "Alpha blocker", get_language("en"))
    assert ruled == ("adrenergic blockers", "adrenergic blocker", "r1")
    assert rules.resolve("AC", "alpha-blocker") is None


def test_a_polish_rewrite_keeps_the_case():
    rules = Rules().with_rule("UE", "Unia Europejska", "Wspólnota Europejska")
    ruled = rules.apply("UE", "Unią Europejską", "Unia Europejska", get_language("pl"))
    assert ruled.form == "Wspólnotą Europejską"


def test_chains_are_followed_to_their_end():
    rules = chain(("b", "c"), ("a", "b"), ("x", "y"), ("y", None), ("c", "C"))
    assert rules.resolve("AB", "a") == ("C", "C", "r2, r1, r5")
    assert rules.resolve("AB", "x") == (None, None, "r3, r4")
    long = chain(*((f"s{n}", f"s{n + 1}") for n in range(5_000)))
    assert long.resolve("AB", "s0").lemma == "s5000"


def test_a_circle_or_a_contradiction_is_refused_by_name():
    with pytest.raises(UnabbrError, match=r"r2, r3 rewrite senses in a circle"):
        chain(("a", "b"), ("b", "c"), ("c", "b"))
    with pytest.raises(UnabbrError, match="r1 and r2"):
        chain(("a", "b"), ("A", None))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rules_survive_a_round_trip(tmp_path, encoding):
    rules = chain(("żółć", "bile"), ("x", None))
    (tmp_path / "r.json").write_text(rules.to_json(), encoding, newline="\r\n")
    assert read_rules(tmp_path / "r.json").rules == rules.rules


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"rules": [,]}', "line 2"),
        ("[]", "format_version"),
        ("[" * 100_000, "nested"),
        (document(version=2), "Upgrade"),
        (document({"action": "merge"}), "rule 1"),
        (document({"action": "rewrite", "short": "A", "sense": "a"}), '"to"'),
        (document({"action": "delete", "short": "A", "sense": "a", "to": "b"}), "no field 'to'"),
        (document({"action": "delete", "short": "A", "sense": "\ud800"}), "printable"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_named_with_its_fault(text, message):
    with pytest.raises(UnabbrError, match=f"r.json.*{message}"):
        parse_rules(text, "r.json")


def test_a_deleted_sense_is_recorded_but_not_written(tmp_path):
    rule = {"name": "no-rates", "action": "delete", "short": "HR", "sense": "heart rate"}
    (tmp_path / "r.json").write_text(document(rule))
    text = "The heart rate (HR) fell, and HR rose."
    (row,) = Expander.load("en", rules=tmp_path / "r.json").expand([text])
    assert row["expanded_text"] == text
    assert [(m["method"], m["evidence"], m["applied"]) for m in row["mentions"]] == [
        ("rule", "no-rates", False)
    ]


def test_a_rewritten_sense_takes_the_case_that_the_old_form_left_open(tmp_path):
    rule = {"action": "rewrite", "short": "TK", "sense": "tomografia", "to": "badanie"}
    (tmp_path / "r.json").write_text(document(rule))
    (tmp_path / "site.csv").write_text("short,lemma\nTK,tomografia\n")
    expander = Expander.load("pl", dictionary=tmp_path / "site.csv", rules=tmp_path / "r.json")
    (row,) = expander.expand(["W TK nie ma zmian. Przyszedł bez TK."])
    assert row["expanded_text"] == "W badaniu nie ma zmian. Przyszedł bez badania."
