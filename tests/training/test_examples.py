from dataclasses import dataclass
from typing import Literal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from abbr_core.errors import UnabbrError
from abbr_core.evaluation.folds import folds_of, hold_out
from abbr_core.training import examples
from abbr_core.training.examples import EXAMPLES, read_examples, stream_examples
from abbr_core.training.request import TrainRequest

FIELDS = ["left", "short", "right", "form", "lemma"]


def rows_at(path):
    return [tuple(row.values()) for row in read_examples([str(path)]).select(FIELDS).to_pylist()]


def table(numbers, split="train"):
    rest = dict(zip(FIELDS, ["w ", "r", ". Potem", "roku", "rok"], strict=True))
    rows = [{"id": str(n), "source_id": str(n // 5), "split": split, **rest} for n in numbers]
    return pa.Table.from_pylist(rows, EXAMPLES)


def test_poleval_and_the_papers_layout(tmp_path):
    (tmp_path / "in.tsv").write_text('II. m.\tZajął "<mask> w biegu\nw.\tta <mask> tu\n')
    (tmp_path / "expected.tsv").write_text("II.  miejsce\tII.  miejsce\nwieś [?]\t\n")
    (tmp_path / "d.tsv").write_text("a <abbrev>b.</abbrev> c\tbyłego <sep> były\n")
    expected = [('Zajął "', "II. m.", " w biegu", "II. miejsce", "II. miejsce")]
    assert rows_at(tmp_path) == rows_at(tmp_path / "in.tsv") == expected
    assert rows_at(tmp_path / "d.tsv") == [("a ", "b.", " c", "byłego", "były")]


def test_a_sentence_dot_joins_a_short_form_but_not_a_mined_acronym(tmp_path):
    for folder in ("synth", "mined/_examples"):
        (tmp_path / folder).mkdir(parents=True)
        pq.write_table(table([0]), tmp_path / folder / "train-0.parquet")
    assert rows_at(tmp_path / "synth")[0][1:3] == ("r.", " Potem")
    assert rows_at(tmp_path / "mined")[0][1:3] == ("r", ". Potem")


def test_a_stream_is_a_seeded_shuffle_of_the_train_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "_SHUFFLE_BYTES", 200_000)
    for part in range(4):
        pq.write_table(table(range(part * 3000, part * 3000 + 3000)), tmp_path / f"{part}.parquet")
    pq.write_table(table([-1], "test"), tmp_path / "test.parquet")

    def ids(seed):
        batches = stream_examples([str(tmp_path)], seed, 100)
        return [int(id.as_py()) for batch in batches for id in batch["id"]]

    assert ids(1) == ids(1) != ids(2)
    assert sorted(ids(1)) == list(range(12_000))
    assert len({id // 3000 for id in ids(1)[:100]}) > 1


def test_bad_data_is_named(tmp_path):
    with pytest.raises(UnabbrError, match="holds no examples"):
        rows_at(tmp_path)
    pq.write_table(pa.table({"id": ["1"]}), tmp_path / "a.parquet")
    with pytest.raises(UnabbrError, match=r"a\.parquet lacks the columns source_id"):
        rows_at(tmp_path)
    (tmp_path / "a.parquet").write_bytes(b"PAR1")
    with pytest.raises(UnabbrError, match="not a whole Parquet file"):
        rows_at(tmp_path)
    (tmp_path / "_manifest.json").write_text("{}")
    with pytest.raises(UnabbrError, match="has not finished"):
        rows_at(tmp_path)


def test_a_document_stays_in_one_fold():
    rows = table(range(100))
    folds = folds_of(rows, 4).reshape(20, 5)
    assert (folds == folds[:, :1]).all()
    assert sorted(folds[:, 0]) == sorted([0, 1, 2, 3] * 5)
    taught, held = hold_out(rows, 0.1)
    assert len(held) == 10
    assert not set(taught["source_id"].to_pylist()) & set(held["source_id"].to_pylist())


@dataclass(frozen=True)
class Settings:
    learning_rate: float = 0.1
    lists: tuple[int, ...] = ()
    mask: bool = False
    words: Literal["al", "cl"] = "al"
    limit: int | None = 5


def settings(**options):
    return TrainRequest("bilstm", (), "", options=options).settings(Settings())


def test_settings_are_parsed_by_their_types():
    typed = {
        "learning-rate": "1e-3",
        "lists": "1, 2",
        "mask": "yes",
        "words": "cl",
        "limit": "none",
    }
    assert settings(**typed) == Settings(0.001, (1, 2), True, "cl", None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rate": "1"}, "no setting 'rate'. It has: learning_rate=0.1, lists"),
        ({"limit": "1.5"}, "expected a whole number"),
        ({"words": "sl"}, "one of al, cl"),
        ({"mask": "maybe"}, "true or false"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(UnabbrError, match=message):
        settings(**options)
