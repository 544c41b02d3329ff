"""Where a new sheet goes. Only a sheet that is byte for byte as we wrote it is ever replaced."""

import hashlib
import json
import posixpath
from itertools import count

from abbr_core.corpus.workspace import Workspace
from abbr_core.discovery.sheet import sheets_in

_WRITTEN = "_sheets.json"


def publish_sheet(workspace: Workspace, content: bytes) -> int:
    """Returns the number of its round."""
    written = json.loads(workspace.read_file(_WRITTEN) or b"{}")
    present = [posixpath.basename(path) for path in sheets_in(workspace.folder.url)]
    touched = {
        name.lower().rpartition(".")[0]
        for name in present
        if _digest(workspace.read_file(name) or b"") != written.get(name)
    }
    number = next(n for n in count(1) if sheet_name(n).removesuffix(".csv") not in touched)
    workspace.write_file(sheet_name(number), content)
    written[sheet_name(number)] = _digest(content)
    workspace.write_file(_WRITTEN, json.dumps(written).encode())
    return number


def sheet_name(number: int) -> str:
    return "sheet.csv" if number == 1 else f"sheet-{number}.csv"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
