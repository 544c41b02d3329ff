# /// script
# requires-python = "==3.12.*"
# dependencies = ["pyab3p==0.1.1"]
# ///
"""Prints Ab3P's CPU time on NOTES.jsonl, and writes what it found to PAIRS.json if that is named.

It needs `python3.12` on the PATH. pyab3p has no wheels for later versions, and its source lacks
the word lists, so a build of it finds nothing.
"""

import json
import subprocess
import sys
import time
from functools import cache
from pathlib import Path


@cache
def command():
    """Starts this file with no launcher in front, whose time would count as Ab3P's."""
    uv = [sys.executable, "-m", "uv", "--no-python-downloads"]
    subprocess.run([*uv, "sync", "--quiet", "--script", __file__], check=True)
    python = subprocess.check_output([*uv, "python", "find", "--script", __file__], text=True)
    return [python.strip(), __file__]


def main(notes, pairs=None):
    import pyab3p

    with Path(notes).open(encoding="utf-8") as lines:
        finder, texts = pyab3p.Ab3p(), [json.loads(line)["text"] for line in lines]
    started = time.process_time()
    found = [finder.get_abbrs(text) for text in texts]
    print(time.process_time() - started)
    if pairs:
        rows = [(i, d.short_form, d.long_form) for i, own in enumerate(found) for d in own]
        Path(pairs).write_text(json.dumps(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
