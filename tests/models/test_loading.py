import pickle
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from abbr_core.errors import UnabbrError
from abbr_core.models.loading import BUNDLED, ModelSettings, load_model
from abbr_core.models.storage import write_model
from abbr_core.text.mentions import Mentions


def test_the_default_model_loads_once_and_without_torch():
    code = (
        "import sys; from abbr_core.models.loading import ModelSettings as S; "
        "assert S().load() is S().load(); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_settings_build_a_vote_inside_a_cascade(tmp_path):
    copies = [str(shutil.copytree(BUNDLED / "pl", tmp_path / name)) for name in "ab"]
    settings = pickle.loads(pickle.dumps(ModelSettings(("pl",), tuple(copies), 1.0)))
    answers = settings.load().answer(Mentions.from_contexts(["W 2020 "], ["r."], [" padało."]))
    assert answers.form.to_pylist() == ["roku"]
    assert answers.votes["model"].to_pylist() == ["pl", "a", "b"]
    assert settings.local_folders() == copies


def test_the_fingerprint_covers_what_decides_the_answers(tmp_path):
    copy = str(shutil.copytree(BUNDLED / "pl", tmp_path / "pl"))
    plain, cascade = ModelSettings(), ModelSettings(escalate_to=(copy,))
    assert plain.fingerprint() == ModelSettings((copy,), device="cpu").fingerprint()
    different = [plain, cascade, replace(cascade, escalate_below=0.5), ModelSettings(("pl", copy))]
    assert len({settings.fingerprint() for settings in different}) == len(different)


def test_a_required_model_counts_and_is_listed(tmp_path):
    inner, outer = str(tmp_path / "inner"), ModelSettings((str(tmp_path / "outer"),))
    write_model(inner, "encoder", "pl", {"checkpoints": ["some/base@1"]}, {"a": b"1"})
    write_model(outer.models[0], "encoder", "pl", {"requires": [inner]}, {})
    before = outer.fingerprint()
    assert outer.needs() == [inner, "some/base@1"]
    write_model(inner, "encoder", "pl", {}, {"a": b"2"})
    assert outer.fingerprint() != before


def test_mistakes_are_named(tmp_path):
    write_model(tmp_path, "future", "pl", {}, {})
    with pytest.raises(UnabbrError, match="unknown kind 'future'"):
        load_model(str(tmp_path))
    with pytest.raises(UnabbrError, match=r"There is no model 'polish'.*pl"):
        load_model("polish")
    with pytest.raises(UnabbrError, match=r"pl \(pl\), en \(en\)"):
        ModelSettings(("pl", "en")).load()
