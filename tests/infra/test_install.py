"""Installed outside the checkout, in a new environment, unabbr runs with its bundled model."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
PACKAGES = ("abbr_core", "pipelines", "runners")


def run(*command, **settings):
    command = list(map(str, command))
    result = subprocess.run(command, capture_output=True, text=True, check=False, **settings)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(find_uv_bin(), "build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Holds the declared dependencies alone. The two routes share it, and compile them once."""
    folder = tmp_path_factory.mktemp("new environment")
    run(find_uv_bin(), "venv", "--python", sys.executable, folder)
    return folder


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    tracked = run("git", "ls-files", *PACKAGES, cwd=ROOT).splitlines()
    assert set(tracked) <= set(zipfile.ZipFile(wheel).namelist())


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_expand_runs_from_a_clean_install(route, wheel, environment, write_notes, out, tmp_path):
    source = wheel if route == "wheel" else f"git+{ROOT.as_uri()}"
    pins = ["--constraint", "infra/constraints.txt"]
    install = [find_uv_bin(), "pip", "install", "--python", environment / "bin/python", *pins]
    run(*install, "--reinstall-package=unabbr", source, cwd=ROOT)
    (origin,) = environment.glob("lib/*/site-packages/unabbr-*/direct_url.json")
    assert ("vcs_info" in json.loads(origin.read_text())) == (route == "git")

    notes = write_notes("notes.jsonl", ["Lek podano m.in. w 2020 r. dzieciom."] * 40)
    command = [environment / "bin/unabbr", "expand", notes, "-o", out.path, "--split-mb=0.001"]
    isolated = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    run(*command, "--workers=2", cwd=tmp_path, env={**isolated, "HF_HUB_OFFLINE": "1"})

    assert out.rows("expanded_text") == ["Lek podano między innymi w 2020 roku dzieciom."] * 40
    assert (out.path / "_report.html").exists()

    discover = [environment / "bin/unabbr", "discover", notes, "-o", tmp_path / "found"]
    refused = subprocess.run(discover, capture_output=True, text=True, check=False, env=isolated)
    assert refused.returncode == 1
    assert "pip install '.[vectors]'" in refused.stderr
