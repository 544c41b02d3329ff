import json
import shutil
import subprocess
import threading
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect, sync_playwright

from abbr_core import Expander
from abbr_core.acronyms.exploration import Exploration
from abbr_core.acronyms.job import MineJob
from abbr_core.acronyms.rule_book import RuleBook
from abbr_core.errors import UnabbrError
from abbr_core.lexicon.rules import Rules, read_rules
from abbr_core.models.loading import open_model
from abbr_core.training.request import TrainRequest, train
from runners.explorer.server import ExplorerServer

AIDED, ASSISTED = "computer-aided diagnosis", "computer-assisted diagnosis"
ADD = {"add": {"short": "CAD", "sense": ASSISTED, "to": AIDED}}
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def server(uad, tmp_path):
    book = RuleBook(str(tmp_path / "rules.json"))
    with ExplorerServer(Exploration(open_model(uad)), book, port=0) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


def call(server, path, body=None, **headers):
    connection = HTTPConnection(*server.server_address)
    headers = {"Content-Type": "application/json"} | {
        k.replace("_", "-"): v for k, v in headers.items()
    }
    connection.request("GET" if body is None else "POST", path, body and json.dumps(body), headers)
    response = connection.getresponse()
    answer = response.status, json.loads(response.read())
    connection.close()
    return answer


def test_a_rule_made_in_the_browser_is_obeyed_by_expand(
    uad, unabbr, write_notes, out, tmp_path, note_about
):
    model = shutil.copytree(uad, tmp_path / "model")
    explorer = subprocess.Popen(
        [*unabbr.command, "explore", model], stdout=subprocess.PIPE, text=True
    )
    with explorer, sync_playwright() as playwright:
        try:
            url = explorer.stdout.readline().split()[-1]
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=OFFLINE
            )
            page, requested, errors = browser.new_page(), [], []
            page.on("request", lambda request: requested.append(request.url))
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(url)
            expect(page.locator("#found")).to_have_text("6 pairs")
            page.get_by_label("Search").fill("diagnosis")
            page.get_by_label("to", exact=True).fill("0.5")
            page.get_by_role("button", name="Filter").click()
            expect(page.locator("#found")).to_have_text("1 pair")

            page.get_by_role("link", name=ASSISTED).click()
            expect(page.locator(".plot circle")).to_have_count(3)
            expect(page.locator("mark").first).to_be_visible()
            expect(page.get_by_text("<img src=x onerror=a()>").first).to_be_visible()
            assert page.locator("img").count() == 0
            page.get_by_role("button", name="Delete").first.click()
            expect(page.locator("#totals")).to_have_text("0 rewrites, 1 deletion")
            page.get_by_role("button", name="Undo").click()
            expect(page.locator("#totals")).to_have_text("0 rewrites, 0 deletions")
            page.get_by_role("button", name="Rewrite").first.click()
            expect(page.get_by_text("would make a circle")).to_be_visible()

            page.reload()
            expect(page.locator("#totals")).to_have_text("1 rewrite, 0 deletions")
            with page.expect_download() as download:
                page.get_by_role("link", name="Export").click()
            download.value.save_as(exported := tmp_path / "exported.json")
            page.locator("nav").get_by_role("link", name="Rules").click()
            page.get_by_role("button", name="Remove").click()
            expect(page.get_by_text("There are no rules yet.")).to_be_visible()
            page.locator("#file").set_input_files(exported)
            expect(page.get_by_role("cell", name="rule-1")).to_be_visible()
            page.get_by_role("link", name="Few examples").click()
            expect(page.get_by_role("link", name="right atrium")).to_be_visible()
        finally:
            explorer.terminate()
    assert not errors
    assert all(address.startswith(url) for address in requested)
    assert exported.read_text() == (model / "rules.json").read_text()

    notes = write_notes("n.jsonl", [note_about("images", f"{AIDED} (CAD) and CAD")])
    result = unabbr("expand", notes, "-o", out.path, "--model", model, "--rules", exported)
    assert result.returncode == 0, result.stderr
    ((text, (mention,)),) = out.rows("expanded_text", "mentions")
    assert f"{AIDED} (CAD) and {ASSISTED}" in text
    assert (mention["method"], mention["evidence"]) == ("rule", "rule-1")


def test_near_synonyms_come_first_and_joining_them_helps(server):
    nearest = call(server, "/api/pairs?notes=5")[1]["rows"][0]["senses"]
    assert [sense["sense"] for sense in nearest] == [AIDED, ASSISTED]
    detail = call(server, f"/api/pair?a={nearest[0]['id']}&b={nearest[1]['id']}")[1]
    assert "radiologist" in [word for word, *_ in detail["shared"]]
    assert [len(sense["nearest"]) for sense in detail["senses"]] == [30, 30]
    joined = detail["choices"][1]["held_out"]
    assert detail["held_out"]["right"] <= joined["right"] == joined["notes"] > 0


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Host": "example.org"},
        {"Content_Type": "text/plain"},
    ],
)
def test_other_sites_cannot_write(server, headers):
    assert call(server, "/api/rules", ADD, **headers)[0] == 403
    assert not server.book.read()


def test_it_listens_on_loopback_and_answers_to_no_other_name(server):
    assert server.server_address[0] == "127.0.0.1"
    assert call(server, "/api/state", Host="example.org")[0] == 403
    assert call(server, "/../server.py")[0] == 404


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/api/pair?a=0&b=999", None),
        ("/api/pair?a=x", None),
        ("/api/rules", {"add": 3}),
        ("/api/rules", {"add": {"short": "", "sense": "x", "to": None}}),
        ("/api/rules", {"import": "{"}),
        ("/api/rules", {"add": {"short": "CAD", "sense": AIDED, "to": ASSISTED}}),
    ],
)
def test_a_bad_request_is_explained_and_loses_nothing(server, path, body):
    call(server, "/api/rules", ADD)
    status, answer = call(server, path, body)
    assert status == 400
    assert answer["error"]
    assert len(server.book.read()) == 1


def test_edits_made_elsewhere_are_kept_and_undo_outlives_a_restart(tmp_path):
    path = tmp_path / "rules.json"
    book = RuleBook(str(path))
    book.add("A", "one", "two")
    path.write_text(book.read().with_rule("B", "three", None).to_json())
    book.merge(Rules().with_rule("C", "four", None).to_json())
    assert [rule.name for rule in read_rules(path).rules] == ["rule-1", "rule-2", "rule-3"]
    RuleBook(str(path)).undo()
    assert [rule.short for rule in read_rules(path).rules] == ["A", "B"]


def test_other_kinds_of_model_are_refused_with_the_cure():
    with pytest.raises(UnabbrError, match="--kind uad"):
        Exploration(open_model("en"))


def test_a_model_without_ambiguity_or_with_every_sense_deleted_still_opens(
    write_notes, out, tmp_path
):
    out.run(write_notes("n.jsonl", ["The heart rate (HR) fell, fell and fell."]), job=MineJob())
    train(TrainRequest("uad", (str(out.path),), str(tmp_path / "model"), language="en"))
    exploration = Exploration(open_model(str(tmp_path / "model")))
    rules = Rules().with_rule("HR", "heart rate", None)
    assert exploration.summary(rules)["after"] == {"right": 0, "notes": 0}
    assert (
        exploration.pairs(rules, 0, 2, "", 1, 0)["rows"]
        == exploration.lacking(rules, "", 0)["rows"]
        == []
    )
    exploration.write_ruled(rules, "average", str(tmp_path / "empty"))
    assert Expander.load(tmp_path / "empty").expand(["HR fell."])[0]["mentions"] == []
