"""The ladders of lesson 04: tiles, halos and passes at many shapes, and ADI's scans on hard data."""

import functools
import random

import numpy as np
import pytest
from harness_runs import DOUBLE, assert_all_pass, read_arrays, results_of, write_arrays

# The rungs that fuse steps or use tiles. Those below them have no edges but the grid's.
TILED = {"jacobi2d": "1,4,5,6,7", "jacobi1d": "1,4,5", "fdtd2d": "1,4,5,6", "adi": "1,3,4,5"}


def check(program, problem, size, steps):
    rows = results_of(program, problem, "--rung", TILED[problem], "--size", size, "--steps", steps, "--once")
    assert_all_pass(rows)


def run_on(program, problem, folder, steps, *options, precision=np.float32, **arrays):
    """Runs every rung on these arrays. Gives the rows, and each rung's outputs by its name."""
    write_arrays(folder, **{name: values.astype(precision) for name, values in arrays.items()})
    files = ("--load", folder, "--save", folder / "out")
    rows = results_of(program, problem, *files, "--steps", steps, "--once", *options)
    ran = [row["rung"] for row in rows if row["status"] != "skipped"]
    assert len(ran) >= 4
    return rows, {rung: read_arrays(folder / "out" / rung) for rung in ran}


def extent_near(chance, *tile_sizes):
    """At or beside the size of a tile, or anything up to two and a half of them."""
    tile = chance.choice(tile_sizes)
    return chance.choice([tile - 1, tile, tile + 1, tile + 4, chance.randint(1, tile * 5 // 2)])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("problem", TILED)
def test_seeded_shapes_and_step_counts(program, problem, seed):
    chance = random.Random(f"{problem} {seed}")
    sizes = {
        "jacobi2d": lambda: extent_near(chance, 38, 54, 64, 104, 128),
        "jacobi1d": lambda: extent_near(chance, 384, 512, 2048),
        "fdtd2d": lambda: f"{extent_near(chance, 8, 32, 64)}x{extent_near(chance, 128)}",
        "adi": lambda: extent_near(chance, 32, 96, 224),
    }
    most_steps = {"jacobi1d": 600, "adi": 3}.get(problem, 50)
    size = ",".join({str(sizes[problem]()): None for _ in range(2)})
    check(program, problem, size, seed if seed < 2 else chance.randint(2, most_steps))


@pytest.mark.parametrize("steps", [2, 13, 70])
def test_tiles_follow_a_narrow_or_a_flat_grid(program, steps):
    narrow = [f"333x{width}" for width in (1, 2, 4, 7, 12, 41, 64, 65, 130)]
    check(program, "fdtd2d", ",".join([*narrow, "1x1500", "9x1101", "65x300"]), steps)


@pytest.mark.parametrize("steps", [1, 5])
@pytest.mark.parametrize(
    ("problem", "size"), [("jacobi1d", "70000,70003"), ("jacobi2d", "600,603"), ("fdtd2d", "400x600,403x601")]
)
def test_a_pass_in_place_gets_the_overlaps_right(program, problem, size, steps):
    check(program, problem, size, steps)


@pytest.mark.parametrize(
    ("problem", "variant", "size", "steps"),
    [
        ("jacobi1d", "jacobi1d.short_tiles", "100,512,5001", 250),
        ("jacobi1d", "jacobi1d.long_tiles", "2048,5001", 250),
        ("jacobi1d", "jacobi1d.long_tiles", "5001", 2),
        ("jacobi2d", "stencil.register_tiles", "10,200,201", 21),
        ("jacobi2d", "stencil.low_register_tiles", "10,200,201", 21),
        ("jacobi2d", "stencil.strips", "384,401", 1),
        ("jacobi2d", "stencil.strips", "392", 44),
        ("fdtd2d", "stencil.register_tiles", "900x128", 7),
        ("fdtd2d", "stencil.strips", "1x256,70x520,65x301", 35),
        ("fdtd2d", "stencil.narrow_strips", "2x300,300x128,100x131", 26),
        *(("adi", f"adi.scans_of_{lines}", "1,45,353", 2) for lines in (8, 16)),
        ("adi", "adi.chained_scan", "1,45,500", 2),
        ("adi", "adi.in_order", "1,45,200", 2),
    ],
)
def test_every_variant_of_the_tuned_rungs(program, problem, variant, size, steps):
    arguments = (problem, "--rung", "top", "--size", size, "--steps", steps, "--once")
    rows = results_of(program, *arguments, env={"CUDA_LADDER_VARIANT": variant})
    assert {row["status"] for row in rows} == {"pass"}


@pytest.mark.parametrize("seed", range(6))
def test_strips_at_seeded_shapes_and_step_counts(program, seed):
    chance = random.Random(seed)
    size = f"{extent_near(chance, 4, 24, 48)}x{chance.choice([128, 256]) + chance.randint(0, 200)}"
    rows = results_of(
        program,
        "fdtd2d",
        "--rung",
        "1,5",
        "--size",
        size,
        "--steps",
        8 * seed + chance.randint(1, 8),
        "--once",
    )
    assert_all_pass(rows)


def test_the_staged_rung_runs_its_own_kernel_or_none(program):
    small, large = results_of(
        program, "fdtd2d", "--rung", 5, "--size", "50x50,900x128", "--steps", 3, "--once"
    )
    if "sm_80" in small["note"]:
        pytest.skip(small["note"])
    assert (small["status"], large["status"]) == ("skipped", "pass")
    assert "900x128" in small["note"]


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("problem", "size", "steps"),
    [
        ("jacobi2d", "5000,5001", 71),  # large enough for the tuned rung to take strips
        ("jacobi2d", "3003", 1),
        ("jacobi1d", "3000000,3000001", 333),
        ("fdtd2d", "2400x2200,2047x2301", 151),
        ("fdtd2d", "121x70001,70000x132,300000x9", 27),
        ("fdtd2d", "2047x2301,60000x65,33x70001", 3),
        ("adi", "1500,3000,4501", 2),
    ],
)
def test_sizes_that_fill_the_gpu(program, problem, size, steps):
    check(program, problem, size, steps)


@pytest.mark.parametrize(("problem", "shape"), [("jacobi1d", (1301,)), ("jacobi2d", (150, 150))])
def test_the_border_outlasts_an_infinity_beside_it(program, tmp_path, problem, shape):
    start = np.random.default_rng(1).uniform(-1, 1, shape).astype(np.float32)
    inner = (slice(1, -1),) * len(shape)
    start[inner] = np.inf
    _, outputs = run_on(program, problem, tmp_path, 9, "--no-check", A=start)
    for rung, arrays in outputs.items():
        np.testing.assert_array_equal(arrays["A"], start, err_msg=rung)


@pytest.mark.parametrize("scale", [1e-36, 5e37])
@pytest.mark.parametrize(("problem", "shape"), [("jacobi1d", (1301,)), ("jacobi2d", (150, 150))])
def test_fused_steps_keep_the_whole_range_of_floats(program, tmp_path, problem, shape, scale):
    values = scale * np.random.default_rng(2).uniform(0.5, 1, shape)
    assert_all_pass(run_on(program, problem, tmp_path, 24, A=values)[0])


# Up to 1.8e19, JACOBI1D's long tiles put off their multiplications.
@pytest.mark.parametrize("scale", [1e-36, 1.8e19, 3e19, 5e37])
def test_runs_of_sums_keep_the_whole_range_of_floats(program, tmp_path, scale):
    values = scale * np.random.default_rng(3).uniform(0.99, 1, 6001)
    write_arrays(tmp_path, A=values.astype(np.float32))
    arguments = ("jacobi1d", "--rung", "top", "--load", tmp_path, "--steps", 80, "--once")
    (row,) = results_of(program, *arguments, env={"CUDA_LADDER_VARIANT": "jacobi1d.long_tiles"})
    assert row["status"] == "pass"


def test_strips_keep_the_border_beside_an_infinity(program, tmp_path):
    start = np.random.default_rng(4).uniform(-1, 1, (390, 390)).astype(np.float32)
    start[1:-1, 1:-1] = np.inf
    write_arrays(tmp_path, A=start)
    files = ("--load", tmp_path, "--save", tmp_path / "out")
    arguments = ("jacobi2d", "--rung", "top", *files, "--steps", 25, "--once", "--no-check")
    results_of(program, *arguments, env={"CUDA_LADDER_VARIANT": "stencil.strips"})
    np.testing.assert_array_equal(read_arrays(tmp_path / "out" / "7_tuned")["A"], start)


ADI_SIZES = [79, 400, pytest.param(4300, marks=pytest.mark.gpu)]


@pytest.fixture(params=[np.float32, np.float64])
def run_adi(request, build, program, tmp_path):
    """run_adi(X=..., A=..., B=...) takes one step, in each precision."""
    program = program if request.param is np.float32 else build(**DOUBLE, ONLY="adi")
    return functools.partial(run_on, program, "adi", tmp_path, 1, precision=request.param)


@pytest.mark.parametrize("n", ADI_SIZES)
@pytest.mark.parametrize("lines", ["rows", "columns"])
def test_adi_on_lines_that_never_forget_their_start(run_adi, lines, n):
    # With a = 1 and b = 2, part 1 gives b[i] = (i + 2) / (i + 1), and passes x on almost undiminished.
    a, b = np.ones((n, n)), np.full((n, n), 2.0)
    if lines == "rows":
        a[1::2], b[1::2] = 0.01, 8  # every other row is tame, or the columns would meet a b of zero
    else:
        b[:, 1:] = 2.5  # which the row sweep turns into 2
    x = np.random.default_rng(n).uniform(-1, 1, (n, n))
    rows, outputs = run_adi(X=x, A=a, B=b)
    assert_all_pass(rows)

    for rung in outputs.keys() & {"4_scans", "5_tuned"}:
        line = outputs[rung]["B"][0] if lines == "rows" else outputs[rung]["B"][:, n // 2]
        np.testing.assert_allclose(line, 1 + 1 / np.arange(1, n + 1), rtol=1e-4, err_msg=rung)


@pytest.mark.parametrize("n", ADI_SIZES)
@pytest.mark.parametrize(("a_scale", "b_scale"), [(1e-15, 1e-15), (1e17, 1e17), (1, 1e36), (0, 1e-12)])
def test_adi_at_any_scale(run_adi, a_scale, b_scale, n):
    chance = np.random.default_rng(n)
    x, a, b = (chance.uniform(low, high, (n, n)) for low, high in [(-1, 1), (-1, 1), (6, 9)])
    rows, _ = run_adi(X=x * b_scale, A=a * a_scale, B=b * b_scale)
    assert_all_pass(rows)


@pytest.mark.parametrize("n", ADI_SIZES)
@pytest.mark.parametrize("scale", [1e-120, 1e-39, 1e39, 1e120])
def test_adi_keeps_the_range_of_doubles(build, tmp_path, scale, n):
    chance = np.random.default_rng(n)
    x, a, b = (scale * chance.uniform(low, high, (n, n)) for low, high in [(-1, 1), (-1, 1), (6, 9)])
    assert_all_pass(
        run_on(build(**DOUBLE, ONLY="adi"), "adi", tmp_path, 1, precision=np.float64, X=x, A=a, B=b)[0]
    )


@pytest.mark.parametrize("n", ADI_SIZES)
def test_adi_gets_every_b_right_when_they_span_thirty_decades(program, tmp_path, n):
    chance = np.random.default_rng(n)
    scale = 10 ** chance.uniform(-15, 15, (n, n))
    # As large as it can be while no b comes near zero, so that every element depends on a neighbour.
    neighbour = np.minimum(np.roll(scale, 1, axis=0), np.roll(scale, 1, axis=1))
    a = chance.uniform(-1, 1, (n, n)) * np.sqrt(scale * neighbour)
    b = chance.uniform(6, 9, (n, n)) * scale
    _, outputs = run_on(program, "adi", tmp_path, 1, "--no-check", X=np.zeros((n, n)), A=a, B=b)
    for rung, arrays in outputs.items():
        np.testing.assert_allclose(arrays["B"], outputs["1_naive"]["B"], rtol=1e-6, err_msg=rung)
        np.testing.assert_array_equal(arrays["X"], 0, err_msg=rung)
