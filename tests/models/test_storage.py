import json

import numpy as np
import pyarrow as pa
import pytest

from abbr_core.errors import UnabbrError
from abbr_core.models.storage import ModelFolder, check_output, write_model

FILES = {
    "weights.safetensors": {"w": np.arange(6.0).reshape(2, 3).T},
    "senses.parquet": pa.table({"short": ["r."]}),
    "more/words.json": ["żółć"],
}


@pytest.fixture(params=["folder", "url"])
def place(request, tmp_path):
    return str(tmp_path / "m") if request.param == "folder" else f"memory://{tmp_path.name}/m"


def test_a_model_reads_back(place):
    write_model(place, "uad", "en", {"window": 5}, FILES)
    folder = ModelFolder.open(place)
    assert (folder.name, folder.kind, folder.language) == ("m", "uad", "en")
    assert folder.description["window"] == 5
    assert folder.read_arrays("weights.safetensors")["w"].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert folder.read_table("senses.parquet") == FILES["senses.parquet"]
    assert json.loads((folder.local_path / "more/words.json").read_text()) == ["żółć"]


def test_the_fingerprint_follows_content_and_not_place(tmp_path):
    for name, content in (("a", b"1"), ("b", b"1"), ("c", b"2")):
        write_model(tmp_path / name, "uad", "en", {}, {"x": content})
    a, b, c = (ModelFolder.open(tmp_path / name).fingerprint for name in "abc")
    assert a == b != c


def test_retraining_replaces_the_model_and_keeps_the_users_files(tmp_path):
    write_model(tmp_path, "uad", "en", {}, {"old": b"1", "both": b"1"})
    (tmp_path / "rules.json").write_text("mine")
    write_model(tmp_path, "uad", "en", {}, {"both": b"2"})
    assert {path.name for path in tmp_path.iterdir()} == {"model.json", "both", "rules.json"}
    assert ModelFolder.open(tmp_path).read_bytes("both") == b"2"


@pytest.mark.parametrize("name", ["thesis.txt", "model.json"])
def test_a_folder_that_is_not_a_model_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text('{"format": "tfjs"}')
    with pytest.raises(UnabbrError, match=r"not a model|does not describe"):
        write_model(tmp_path, "uad", "en", {}, FILES)
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"format": "tfjs"}']
    with pytest.raises(UnabbrError, match="is a file"):
        check_output(tmp_path / name)


def test_a_failed_write_leaves_the_old_model(tmp_path):
    write_model(tmp_path / "m", "uad", "en", {}, {"a": b"1"})
    with pytest.raises(TypeError):
        write_model(tmp_path / "m", "uad", "en", {}, {"a": b"2", "b.json": object()})
    assert ModelFolder.open(tmp_path / "m").read_bytes("a") == b"1"
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_a_damaged_file_and_a_newer_format_are_refused(tmp_path):
    write_model(tmp_path, "uad", "en", {}, {"a": b"whole"})
    (tmp_path / "a").write_bytes(b"who")
    with pytest.raises(UnabbrError, match="Copy the whole model again"):
        ModelFolder.open(tmp_path).read_bytes("a")
    (tmp_path / "model.json").write_text('{"format_version": 99, "kind": "x", "language": "pl"}')
    with pytest.raises(UnabbrError, match="Upgrade unabbr"):
        ModelFolder.open(tmp_path)
