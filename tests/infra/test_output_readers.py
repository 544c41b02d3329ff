"""The usual tools read an output folder as it stands, and the manual's queries run on it."""

import re
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

from abbr_core.acronyms.job import MineJob
from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.run import run_job
from abbr_core.expansion.expand_job import ExpandJob

ROOT = Path(__file__).parents[2]
QUERIES = [
    pytest.param(query, id=f"{page.name}-{number}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, query in enumerate(re.findall(r"```sql\n(.*?)```", page.read_text(), re.DOTALL))
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds `out`: the sample notes twice, in several parts, and one reject; and `mined`."""
    folder = tmp_path_factory.mktemp("readers")
    notes = (ROOT / "docs/examples/notes.jsonl").read_text()
    (folder / "notes.jsonl").write_text(notes * 2 + "{broken\n")
    inputs, output = (str(folder / "notes.jsonl"),), str(folder / "out")
    run_job(ExpandJob(), CorpusOptions(inputs, output, max_reject_share=0.5, split_bytes=500))
    assert len(list(folder.glob("out/*.parquet"))) > 1
    (folder / "abstract.txt").write_text("Heart rate (HR) was recorded. The HR rose slowly.")
    run_job(MineJob(), CorpusOptions((str(folder / "abstract.txt"),), str(folder / "mined")))
    return folder


def with_duckdb(out):
    return duckdb.sql(f"FROM '{out}/*.parquet'").to_arrow_table().to_pylist()


def with_polars(out):
    import polars

    return polars.read_parquet(out / "*.parquet").to_dicts()


def with_pandas(out):
    import pandas

    return pandas.read_parquet(out).to_dict("records")


def with_datasets(out):
    import datasets

    cache = str(out.with_name("cache"))
    return datasets.Dataset.from_parquet(str(out / "*.parquet"), cache_dir=cache).to_list()


@pytest.mark.parametrize("read", [with_duckdb, with_polars, with_pandas, with_datasets])
def test_a_reader_sees_every_row_and_its_provenance(read, folder):
    def essentials(rows):
        return sorted(
            (
                row["source"]["position"],
                row["expanded_text"],
                [(token["start"], token["end"]) for token in row["tokens"]],
                [(m["short"], m["applied"], len(m["votes"])) for m in row["mentions"]],
            )
            for row in rows
        )

    expected = essentials(pq.read_table(folder / "out").to_pylist())
    assert any(mentions for *_, mentions in expected)
    assert essentials(read(folder / "out")) == expected


@pytest.mark.parametrize("query", QUERIES)
def test_a_query_in_the_manual_finds_rows(query, folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert duckdb.connect().sql(query).to_arrow_table().num_rows


def test_the_manual_has_queries():
    assert QUERIES
