from unittest.mock import patch

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from abbr_core.corpus import notes


def evened(sizes):
    """The lengths of the notes in each batch, where a batch should hold about 1,000 bytes."""
    batches = (
        pa.record_batch({"text": pa.array(["x" * n for n in batch], pa.string())})
        for batch in sizes
    )
    with patch.object(notes, "BATCH_BYTES", 1000):
        return [list(map(len, batch["text"].to_pylist())) for batch in notes.evened(batches)]


def test_a_short_end_joins_the_batch_before_it():
    assert evened([[500, 500], [500, 500], [200]]) == [[500, 500], [500, 500, 200]]


@given(st.lists(st.lists(st.integers(0, 2000), max_size=8), max_size=8))
def test_notes_keep_their_order_and_only_a_long_note_overfills_a_batch(sizes):
    batches = evened(sizes)
    assert [n for batch in batches for n in batch] == [n for batch in sizes for n in batch]
    assert all(batch and sum(batch[1:]) <= 1500 for batch in batches)
