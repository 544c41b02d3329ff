"""Builds gensim from its source on PyPI. Delete this folder once it has wheels for Python 3.14.

That source comes with C files from an old Cython, which no longer compile. Without them, gensim's
own build makes new ones.
"""

import os
import subprocess
import sys
import tarfile
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from setuptools import build_meta

# One extension has no Cython source there. It serves only the Levenshtein index, so both go.
_LINES_TO_DROP = {"setup.py": "fastss", "gensim/similarities/__init__.py": "levenshtein"}


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    target = str(Path(wheel_directory).absolute())
    with TemporaryDirectory() as scratch, chdir(_unpacked(Path(scratch))):
        for generated in [*Path().glob("gensim/**/*.c"), *Path().glob("gensim/**/*.cpp")]:
            generated.unlink()
        for name, word in _LINES_TO_DROP.items():
            lines = Path(name).read_text("utf-8").splitlines(keepends=True)
            Path(name).write_text("".join(line for line in lines if word not in line), "utf-8")
        in_parallel = ["build_ext", f"--parallel={os.process_cpu_count()}"]
        return str(build_meta.build_wheel(target, {"--build-option": in_parallel}))


def _unpacked(folder: Path) -> Path:
    """pip fetches it, so that a site's own index and certificates are used."""
    download = ["download", "--no-deps", "--no-binary=gensim", "--no-build-isolation"]
    wanted = Path(__file__).with_name("source.txt")
    subprocess.run([sys.executable, "-m", "pip", *download, "-r", wanted, "-d", folder], check=True)
    (archive,) = folder.iterdir()
    with tarfile.open(archive) as file:
        file.extractall(folder)
    return folder / archive.name.removesuffix(".tar.gz")
