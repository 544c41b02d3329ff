"""Reads single notes back from an output folder."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from abbr_core.corpus.folder import Folder
from abbr_core.corpus.inputs import resolved
from abbr_core.corpus.manifest import Manifest
from abbr_core.corpus.parts import open_part
from abbr_core.errors import UnabbrError

_SHOWN = ["id", "processed_at", "text", "expanded_text", "mentions"]


def find_notes(location: str, note_id: str | None) -> Iterator[dict[str, Any]]:
    """The rows with that id; without one, the rows that have mentions."""
    folder = Folder(resolved(location))
    manifest = Manifest.read(folder)
    if manifest is None or manifest.recipe.job != "expand":
        raise UnabbrError(f"{folder} is not a finished output of `unabbr expand`. Check the path.")
    for name in folder.names():
        if not name.endswith(".parquet"):
            continue
        with open_part(folder, name) as part:
            for group in range(part.num_row_groups):
                if note_id is not None:
                    wanted = pc.equal(part.read_row_group(group, ["id"])["id"], note_id)
                    if not pc.any(wanted).as_py():
                        continue
                rows: pa.Table = part.read_row_group(group, _SHOWN)
                if note_id is None:
                    wanted = pc.greater(pc.list_value_length(rows["mentions"]), 0)
                for batch in rows.filter(wanted).to_batches(16):
                    yield from batch.to_pylist()
