"""`_report.html` shows a run beside the one before, and no note text but common short forms."""

import html
import json
import re

from abbr_core.corpus.counts import MIN_NOTES_TO_SHOW
from abbr_core.corpus.report import render_report
from abbr_core.expansion.expand_job import ExpandJob

SURNAME = "Brzęczyszczykiewicz"


def plot(page, title):
    """The cells of each bar of a plot, by label."""
    (section,) = (part for part in page.split("<section>") if f"<h2>{title}</h2>" in part)
    rows = re.findall(r"<th>(.*?)</th>(.*?)</tr>", section, re.DOTALL)
    return {html.unescape(label): re.findall(r">([\d,–]+)</td>", cells) for label, cells in rows}


def test_a_planted_surname_reaches_neither_report_nor_manifest_nor_logs(unabbr, write_notes, out):
    common = [f"Pacjent numer {n} zgłosił się m.in. z powodu bólu głowy." for n in range(200)]
    # As a word, a short form, a definition's long form, an id, and inside broken records.
    rare = [
        f"Pan {SURNAME} oraz dr {SURNAME[:6]}. są w Klinice {SURNAME}a (KB). Potem w KB, {SURNAME}."
    ] * (MIN_NOTES_TO_SHOW - 1)
    broken = [f'{{"text": "{SURNAME}'.encode(), {"id": SURNAME, "text": {SURNAME: 1}}]
    notes = write_notes("notes.jsonl", [*common, *rare, *broken, {"id": SURNAME, "text": "Np. tu"}])
    spoiled = write_notes("spoiled.jsonl", broken)
    dictionary = notes.with_name("site.csv")
    dictionary.write_text(f"short,lemma\n{SURNAME[:6]}.,{SURNAME}\n")
    options = ["-o", out.path, "--dictionary", dictionary, "--split-mb=0.004", "--workers=2"]

    result = unabbr("expand", notes, spoiled, *options)

    assert result.returncode == 1
    assert "spoiled.jsonl" in result.stderr
    forms = {mention["form"] for mentions in out.rows("mentions") for mention in mentions}
    assert any(SURNAME in form for form in forms if form), "the surname was never an expansion"
    page = (out.path / "_report.html").read_text()
    manifest = json.dumps(json.loads((out.path / "_manifest.json").read_text()), ensure_ascii=False)
    assert "między innymi" in page
    assert "spoiled.jsonl" in page
    for text in (page, manifest, result.stdout, result.stderr):
        assert SURNAME[:4].casefold() not in text.casefold()


def test_each_plot_shows_this_run_beside_the_one_before(write_notes, out):
    note = "Pacjent zgłosił się m.in. z powodu bólu głowy."
    out.run(write_notes("monday.jsonl", [note] * 30), job=ExpandJob())
    out.run(write_notes("tuesday.jsonl", [*[note] * 1200, b"{broken"]), job=ExpandJob())
    page = (out.path / "_report.html").read_text()

    assert plot(page, "Volume")["notes accepted"] == ["1,200", "30"]
    assert list(plot(page, "Rejects by reason").values()) == [["1", "0"]]
    assert list(plot(page, "Mentions by method").values()) == [["1,200", "30"]]
    assert plot(page, "Most frequent expansions") == {"m.in. → między innymi": ["1,200", "30"]}
    assert plot(page, "Most frequent unresolved short forms") == {}
    assert "Mentions by confidence" in page
    assert not re.search(r"<script|<link|<img|https?://", page)


def test_text_stays_text(write_notes, out):
    manifest = out.run(write_notes("notes.jsonl", 1)).as_json()
    markup = "<script>alert(1)</script>"
    manifest["last_run"]["errors"] = [f"{markup}.jsonl is truncated"]
    manifest["last_run"]["counts"]["forms"] = {"unresolved": {markup: [40, 30]}}

    page = render_report(manifest)

    assert "<script" not in page
    assert plot(page, "Most frequent unresolved short forms") == {markup: ["40"]}
