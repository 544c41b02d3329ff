import subprocess
import sys

import pytest
from click.testing import CliRunner

from abbr_core import Expander
from abbr_core.errors import UnabbrError
from abbr_core.expansion.expand_job import ExpandJob
from abbr_core.expansion.expander import settings_of
from runners.cli import main

ENGLISH = "The patient was given 5 mg of the drug."
POLISH = "Ból kolana pr, obrzęk. Podano [bold]5 mg[/bold] \x1b[31mleku."


def test_the_command_writes_what_the_expander_gives(out, write_notes, unabbr):
    texts = [f"W {2000 + n} r. wydano ok. {n} tys. zł." for n in range(300)]
    notes = write_notes("notes.jsonl", texts)
    done = unabbr("expand", notes, "-o", out.path, "--workers", 2, "--split-mb", 0.005)
    assert done.returncode == 0, done.stderr
    assert "1,200 applied" in done.stdout + done.stderr
    rows = {row["text"]: row for row in out.table().to_pylist()}
    for expected in Expander.load().expand(texts):
        row = rows.pop(expected["text"])
        assert (row["expanded_text"], row["tokens"]) == (
            expected["expanded_text"],
            expected["tokens"],
        )
    assert not rows


def test_a_foreign_note_is_counted_and_a_foreign_run_fails(out, write_notes):
    manifest = out.run(write_notes("mixed.jsonl", [ENGLISH, POLISH]), job=ExpandJob())
    assert manifest.as_json()["counts"]["counters"]["other_language"] == 1
    foreign = out.beside("foreign")
    with pytest.raises(UnabbrError, match="--model"):
        foreign.run(write_notes("english.jsonl", [ENGLISH] * 50), job=ExpandJob())
    assert not foreign.succeeded


def test_an_edited_dictionary_is_another_setting(out, write_notes, tmp_path):
    notes, site = write_notes("notes.jsonl", ["To jest xq od Jana."]), tmp_path / "site.csv"
    site.write_text("short,lemma,form\nxq,list,list\n")
    out.run(notes, job=ExpandJob(settings_of(dictionary=site)))
    site.write_text("short,lemma,form\nxq,dar,dar\n")
    with pytest.raises(UnabbrError, match="dictionaries"):
        out.run(notes, job=ExpandJob(settings_of(dictionary=site)))
    out.run(notes, job=ExpandJob(settings_of(dictionary=site)), reprocess=True)
    assert out.rows("expanded_text") == ["To jest dar od Jana."]


def test_show_gives_reasons_and_keeps_text_as_text(out, write_notes):
    out.run(write_notes("notes.jsonl", ["Nic tu nie ma.", POLISH]), job=ExpandJob())
    shown = CliRunner().invoke(main, ["show", str(out.path)], env={"COLUMNS": "200"}).output
    assert "[bold]5 miligramów[/bold]" in shown
    assert "not applied; model pl" in shown
    assert "\x1b" not in shown
    assert "Nic tu" not in shown
    assert "Nic tu" in CliRunner().invoke(main, ["show", str(out.path), "--id", "notes-0"]).output
    missing = CliRunner().invoke(main, ["show", str(out.path), "--id", "x"])
    assert (missing.exit_code, "has the id 'x'" in missing.output) == (1, True)


def test_the_default_path_imports_nothing_heavy():
    code = (
        "import sys; from abbr_core import Expander; assert 'pandas' not in sys.modules;"
        "Expander.load().expand(['ok. 5 zł']);"
        "print(*{'torch', 'apache_beam', 'click', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not done.stdout.strip()
