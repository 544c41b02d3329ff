import numpy as np
import pytest

from abbr_core.acronyms.bags import counted, holds_all, row_dots, row_lengths


@pytest.mark.parametrize("width", [1, 50, 400_000, 1 << 21])
def test_row_dots_are_those_of_the_matrix_product(width):
    random = np.random.default_rng(width)
    columns = random.integers(width, size=30)

    def bags(size):
        return counted(random.integers(size, size=60), random.choice(columns, 60), (size, width))

    left, right = bags(12), bags(40)
    rows, others = np.sort(random.integers(12, size=25)), random.integers(40, size=25)
    assert row_dots(left, rows, right, others).tolist() == (left @ right.T)[rows, others].tolist()
    assert not len(row_dots(left, rows[:0], right, others[:0]))


@pytest.mark.parametrize("shape", [(3, 4), (1 << 10, 1 << 21), (1 << 12, 1 << 21)])
def test_counts_reach_the_last_cell_of_any_shape(shape):
    last_row, last_column = shape[0] - 1, shape[1] - 1
    counts = counted(
        np.array([last_row, 0, last_row]), np.array([last_column, 0, last_column]), shape
    )
    assert (counts[0, 0], counts[last_row, last_column], counts.sum()) == (1, 2, 3)


@pytest.mark.parametrize("cells", [0, 5, 40])
def test_containment_and_lengths_are_those_of_the_dense_rows(cells):
    random = np.random.default_rng(cells)
    whole, parts = (counted(*random.integers(9, size=(2, n)), (9, 9)) for n in (cells, cells // 3))
    rows, dense = random.integers(9, size=9), whole.toarray()
    expected = ((dense[rows] > 0) | (parts.toarray() == 0)).all(axis=1)
    assert holds_all(whole, rows, parts).tolist() == expected.tolist()
    lengths = np.linalg.norm(dense, axis=1)[whole.nonzero()[0]]
    assert row_lengths(whole.data, whole.indptr) == pytest.approx(lengths)
