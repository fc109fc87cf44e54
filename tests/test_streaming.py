"""The convolutions and the matrix-vector problems: shapes that pick other code, and results that repeat."""

import random

import numpy as np
import pytest
from harness_runs import assert_all_pass, legal_size, read_arrays, results_of, write_arrays

STREAMING = ("2DCONV", "3DCONV", "ATAX", "BICG", "MVT", "GESUMMV", "GEMVER")


def draw_size(problem, rng, cells):
    """At most `cells` elements, in a shape from very tall to very wide. Half have rows of whole packs."""
    if problem in ("MVT", "GESUMMV", "GEMVER"):
        extents = [rng.randint(4, int(cells**0.5))]
    else:
        extents = []
        for _ in range(2 if problem == "3DCONV" else 1):
            extents.append(round(min(cells, 100_000) ** rng.random()))
            cells = max(1, cells // extents[-1])
        extents.append(rng.randint(cells // 2 + 1, cells))
        rng.shuffle(extents)
    if problem in ("2DCONV", "3DCONV"):
        extents[-2] = min(extents[-2], 524280)  # the stated limit on rows
    if rng.random() < 0.5:
        extents[-1] = max(4, extents[-1] // 4 * 4)
    return legal_size(problem, extents)


def passes_on_drawn_shapes(program, problem, cells, rungs):
    rng = random.Random(f"{problem} {cells}")
    sizes = sorted({draw_size(problem, rng, cells) for _ in range(6)})
    rows = results_of(program, problem, "--size", ",".join(sizes), "--rung", rungs, "--once")
    assert sum(row["status"] == "pass" for row in rows) >= len(sizes)
    return rows


@pytest.mark.parametrize("problem", STREAMING)
def test_every_rung_passes_on_drawn_shapes(program, problem):
    assert_all_pass(
        passes_on_drawn_shapes(
            program, problem, 40_000, "1,2,3,4,top" if problem == "3DCONV" else "1,2,3,top"
        )
    )


@pytest.mark.gpu
@pytest.mark.parametrize("problem", STREAMING)
def test_the_top_rung_passes_on_drawn_shapes_that_fill_a_gpu(program, problem):
    passes_on_drawn_shapes(program, problem, 30_000_000, "top")


@pytest.mark.parametrize("problem", ["2DCONV", "3DCONV"])
def test_the_top_convolution_passes_at_every_skew(program, problem):
    """Each remainder of a row, of a plane and of the whole array, with narrow rows and with wide ones."""
    rng = random.Random(problem)
    widths = [*range(3, 7), *range(32, 36)]
    shapes = [(n, width) for n in range(3, 7) for width in widths]
    if problem == "3DCONV":
        shapes = [(rng.randint(3, 11), *shape) for shape in shapes]
    sizes = ",".join("x".join(map(str, shape)) for shape in shapes)
    rows = results_of(program, problem, "--size", sizes, "--rung", "top", "--once")
    assert [row["status"] for row in rows] == ["pass"] * len(shapes)


@pytest.mark.gpu
@pytest.mark.parametrize(("problem", "sizes"), [("ATAX", "9x600001,7x1500000"), ("BICG", "9x1500001")])
def test_the_top_rung_passes_on_a_few_very_long_rows(program, problem, sizes):
    rows = results_of(program, problem, "--size", sizes, "--rung", "top", "--once")
    assert [row["status"] for row in rows] == ["pass"] * len(sizes.split(","))


@pytest.mark.gpu
def test_gemver_passes_on_matrices_too_large_for_the_cache(program):
    rows = results_of(program, "gemver", "--size", "4100,4099,6001", "--rung", "top", "--once")
    assert [row["status"] for row in rows] == ["pass"] * 3


@pytest.mark.parametrize(
    ("problem", "size"),
    [
        ("2DCONV", "70x132"),
        ("3DCONV", "9x11x68"),
        ("ATAX", "700x132"),
        ("ATAX", "9x20001"),
        ("BICG", "301x1028"),
        ("MVT", "517"),
        ("GESUMMV", "516"),
        ("GEMVER", "517"),
        pytest.param("ATAX", "600x40001", marks=pytest.mark.gpu),
        pytest.param("GEMVER", "4100", marks=pytest.mark.gpu),
    ],
)
def test_the_top_rung_repeats_bit_for_bit(program, tmp_path, problem, size):
    runs = []
    for folder in (tmp_path / "first", tmp_path / "second"):
        (row,) = results_of(program, problem, "--size", size, "--rung", "top", "--once", "--save", folder)
        runs.append({name: array.tobytes() for name, array in read_arrays(folder / row["rung"]).items()})
    assert runs[0]
    assert runs[0] == runs[1]


@pytest.mark.parametrize(("problem", "shape"), [("2DCONV", (9, 12)), ("3DCONV", (5, 6, 7))])
def test_the_border_is_zero_whatever_stands_in_for_the_halo(program, tmp_path, problem, shape):
    inputs = write_arrays(tmp_path / "in", A=np.full(shape, np.nan, np.float32))
    rows = results_of(program, problem, "--load", inputs, "--save", tmp_path / "out", "--no-check", "--once")
    expected = np.pad(np.full([extent - 2 for extent in shape], np.nan), 1)
    assert len(rows) >= 3
    for row in rows:
        np.testing.assert_array_equal(read_arrays(tmp_path / "out" / row["rung"])["B"], expected)
