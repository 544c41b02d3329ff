"""Everything at gs://, on an emulator."""

import json
import re
from collections import Counter


def test_inputs_output_model_dictionary_and_rules_work_in_a_bucket(
    bucket, unabbr, case_notes, site, site_options, out, assert_same_rows
):
    notes = case_notes(120)
    assert unabbr("expand", notes, "-o", out.path, *site_options(site)).returncode == 0
    bucket.put(notes, "notes/monday.jsonl")
    options = site_options(bucket.put(site, "site"))
    expand = ["expand", f"{bucket.url}/notes", "-o", f"{bucket.url}/out", *options]

    result = unabbr(*expand, "--split-mb=0.004", "--workers=2")

    assert result.returncode == 0, result.stderr
    table = bucket.table("out")
    assert_same_rows(table, out.table())
    assert all("intensywnej terapii" in text for text in table["expanded_text"].to_pylist())
    assert all(" kg " in text for text in table["expanded_text"].to_pylist()), "the rule is unused"
    assert {row["uri"] for row in table["source"].to_pylist()} == {"gs://bucket/notes/monday.jsonl"}
    names = {name.rpartition("/")[2] for name in bucket.fs.ls("bucket/out")}
    assert {"_SUCCESS", "_manifest.json", "_report.html"} <= names
    assert "_lease.json" not in names


def test_a_rerun_adds_new_objects_and_replaces_overwritten_ones(bucket, write_notes, out):
    out.path = f"{bucket.url}/out"
    bucket.put(write_notes("a.jsonl", ["pierwsza"]), "notes/a.jsonl")
    out.run(f"{bucket.url}/notes/*.jsonl")
    assert out.run(f"{bucket.url}/notes/*.jsonl").last_run.records == 0

    bucket.put(write_notes("a.jsonl", ["poprawka"]), "notes/a.jsonl")  # the same size
    bucket.put(write_notes("b.jsonl", ["druga"]), "notes/b.jsonl")
    out.run(f"{bucket.url}/notes/*.jsonl")

    assert sorted(bucket.table("out")["text"].to_pylist()) == ["druga", "poprawka"]


def test_transient_errors_are_retried(bucket, write_notes, out):
    notes, out.path = bucket.put(write_notes("a.jsonl", 50), "notes/a.jsonl"), f"{bucket.url}/out"
    kinds = {
        "listing": (r"GET /storage/v1/b/bucket/o\?", 500),
        "download": (r"GET /download/.*a\.jsonl", 503),
        "upload": (r"POST /upload/", 429),
        "deletion": (r"DELETE ", 502),
    }
    failed = Counter()

    def fail_each_kind_once(method, path):
        for kind, (pattern, status) in kinds.items():
            if re.match(pattern, f"{method} {path}") and not failed[kind]:
                failed[kind] += 1
                return status
        return None

    bucket.fail = fail_each_kind_once
    out.run(notes)

    assert failed.keys() == kinds.keys()
    assert bucket.table("out").num_rows == 50
    assert json.loads(bucket.fs.cat_file("bucket/out/_manifest.json"))["last_run"]["errors"] == []


def test_a_forbidden_bucket_fails_by_name(bucket, unabbr, write_notes):
    bucket.fail = lambda method, path: 403
    for source, output in [
        (f"{bucket.url}/notes/a.jsonl", write_notes("a.jsonl", 1).with_name("out")),
        (write_notes("a.jsonl", 1), f"{bucket.url}/out"),
    ]:
        result = unabbr("tokenize", source, "-o", output)
        assert result.returncode == 1
        assert result.stderr.startswith(f"Error: {bucket.url}/"), result.stderr
