import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from runners.cli import main

QUESTIONS = (
    "r.\tStało się to w 1990 <mask> w Warszawie.\n"
    "np.\tLubię owoce, <mask> jabłka.\n"
    "Nic. Zero.\tCo dostał? <mask> Wrócił do domu.\n"
)
EXPECTED = "roku\trok\nna przykład\tna przykład\nNic.  Zero.\tNic.  Zero.\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.tsv").write_text(QUESTIONS)
    (tmp_path / "expected.tsv").write_text(EXPECTED)
    return lambda command: CliRunner().invoke(main, command.split())


def scores(run, tmp_path, answers, expected, options=""):
    (tmp_path / "a.tsv").write_text(answers)
    (tmp_path / "e.tsv").write_text(expected)
    return json.loads(run(f"evaluate a.tsv e.tsv --json {options}").stdout)


def test_the_figures(run, tmp_path):
    answers = "Roku\tROK\npanu\tpan\nprzeciw\tprzeciw\npan\tpan\n"
    expected = "roku\trok\npana\tpan\nprzeciw; przeciwko\tprzeciw; przeciwko\npani\tpani\n"
    figures = scores(run, tmp_path, answers, expected)
    assert (figures["af"], figures["ab"], figures["score"]) == (25, 50, 43.75)
    assert (figures["score_any_answer"], figures["accuracy"]) == (68.75, 25)
    assert figures["weighted"] == {"precision": 37.5, "recall": 50, "f1": 41.6667}
    assert figures["macro"]["recall"] == 40
    assert {"expected": "pani", "answered": "pan", "rows": 1} in figures["confusions"]


def test_the_loose_comparison(run, tmp_path):
    files = "T-cells receptor\tT-cells receptor\n", "t cell receptors\tt cell receptors\n"
    assert scores(run, tmp_path, *files)["score"] == 0
    assert scores(run, tmp_path, *files, "--loose")["score"] == 100


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_predict_writes_polevals_layout_however_the_input_was_saved(run, tmp_path, encoding):
    (tmp_path / "in.tsv").write_text(QUESTIONS, encoding, newline="\r\n")
    assert run("predict in.tsv -o out.tsv").exit_code == 0
    assert (tmp_path / "out.tsv").read_text() == EXPECTED


def test_the_baseline_stands_beside_the_scores(run):
    output = run("evaluate expected.tsv expected.tsv --baseline .").output
    assert "Most frequent" in output
    assert "Score (0.25 Af + 0.75 Ab)" in output


@pytest.mark.parametrize(
    ("content", "command", "message"),
    [
        ("a\ta\n", "evaluate bad.tsv expected.tsv", "1 answers for 3"),
        ("a\ta\nb\n", "evaluate bad.tsv expected.tsv", "bad.tsv, line 2: expected 2 columns"),
        ("r.\tno place\n", "predict bad.tsv -o out.tsv", "bad.tsv, line 1"),
        ("", "predict in.tsv -o expected.tsv", "part of the data set"),
        ("", "predict absent.tsv -o out.tsv", "absent.tsv"),
        ("", "evaluate in.tsv expected.tsv --model pl", "--curves"),
        ("", "evaluate in.tsv expected.tsv --curves c.svg", "One model has no curve"),
    ],
)
def test_mistakes_are_named(run, tmp_path, content, command, message):
    (tmp_path / "bad.tsv").write_text(content)
    result = run(command)
    assert result.exit_code != 0
    assert message in result.output
    assert (tmp_path / "expected.tsv").read_text() == EXPECTED


def test_the_curves(run, tmp_path):
    models = "--escalate-to pl --escalate-to pl --escalate-to pl"
    curves = json.loads(run(f"evaluate in.tsv expected.tsv --curves c.svg {models} --json").stdout)
    assert [(p["members"], p["score"]) for p in curves["members"]] == [(1, 100), (2, 100), (3, 100)]
    shares = [point["escalated_percent"] for point in curves["cascade"]]
    assert shares == sorted(shares)
    assert shares[0] == 0 < shares[-1]
    chart = ElementTree.parse(tmp_path / "c.svg")
    assert len(chart.findall(".//{*}circle")) == 3 + len(shares)


def test_cross_validation_scores_rows_that_training_never_saw(run, tmp_path):
    rows = [(f"kp.\tW sali {n} leży <mask> numer {n}.\n", "karta\tkarta\n") for n in range(12)]
    rows.append(("xq.\tTo jest <mask> jedyny raz.\n", "iksykus\tiksykus\n"))
    for name, lines in zip(("in.tsv", "expected.tsv"), zip(*rows, strict=True), strict=True):
        (tmp_path / name).write_text("".join(lines))
    result = json.loads(run("evaluate . --folds 2 --base pl --json").stdout)
    assert result["most_frequent"]["ab"] == pytest.approx(100 * 12 / 13, abs=0.01)
    assert result["model"]["rows"] == 13
    assert "iksykus" in [confusion["expected"] for confusion in result["model"]["confusions"]]
    assert len(result["fold_scores"]) == 2
