"""Every variant of the shared matrix product keeps FP32's accuracy in every element, whatever the data.

Each element is judged against its own element of |A||B|, which is the bound that plain FP32 arithmetic has.
"""

import re
from functools import partial

import numpy as np
import pytest
from conftest import ROOT, run_command
from harness_runs import read_arrays, results_of, write_arrays

ALPHA = 1.5
ROUNDING = 2.0**-24
SHAPE = (70, 45, 200)

TABLE = (ROOT / "common/harness/tuning/table.h").read_text()
VARIANTS = re.findall(r'"(gemm\.\w+)"', TABLE.partition("struct TunedConstant")[0])
IN_FLOAT = [name for name in VARIANTS if "f64" not in name]
IN_DOUBLE = [name for name in VARIANTS if "f64" in name or "fma" in name]
TUNED = {"gemm": 9, "syrk": 3, "syr2k": 3, "covariance": 4}  # `top` would pass over a rung that is skipped
NEVER_SYMMETRIC = {name for name in VARIANTS if name.endswith(("_slim", "_low", "_wide", "_shallow"))}


def decades(random, count, span):
    return 10.0 ** random.uniform(-span / 2, span / 2, count)


def zero_rows(random, a, b):
    a[::3], b[:, ::5] = 0, 0
    return a, b


def diagonal_between(random, a, b):
    d = decades(random, a.shape[1], 14)
    return a * d, b / d[:, None]


def one_in_a_row(random, a, b):
    """Each sum has a single term, so a small value of B cannot hide behind the large ones."""
    chosen = np.arange(a.shape[1]) == random.integers(a.shape[1], size=(len(a), 1))
    return a * chosen, b * decades(random, b.shape, 8)


def barely_split(random, a, b, least_of_a, least_of_b):
    """One term again, of values near the least that a form of split takes. The large ones meet only zeros."""

    def around(least, x):
        return np.sign(x) * random.uniform(1, 2, x.shape) * 2.0**least

    # The exponents take turns, from one band of 32 lines to the next.
    a = around(np.resize(np.repeat(least_of_a, 32), len(a)), a.T).T
    b = around(np.resize(np.repeat(least_of_b, 32), b.shape[1]), b)
    a *= np.arange(a.shape[1]) == random.integers(2, 64, size=(len(a), 1))
    a[:, 0::64], b[0::64] = 1, 0
    a[:, 1::64], b[1::64] = 0, 1
    return a, b


def around_fp16s_greatest(random, a, b):
    """Scaled, some of these would round up to FP16's infinity."""
    return (np.sign(x) * (1 - 2.0 ** random.uniform(-14, -10, x.shape)) for x in (a, b))


DATA = {
    "gaussian": lambda random, a, b: (a, b),
    "positive": lambda random, a, b: (abs(a), abs(b)),
    "beyond_fp16": lambda random, a, b: (a * 1e12, b * 1e-17),
    "ends_of_the_range": lambda random, a, b: (np.sign(a) * 3.4e38, b * 1e-33),
    "tiny_times_huge": lambda random, a, b: (np.sign(a) * (1 + abs(a)) * 1e-37, b * 1e30),
    "subnormal_times_huge": lambda random, a, b: (a * 1e-41, b * 1e20),
    "huge_products": lambda random, a, b: (a * 1e12, b * 1e12),
    "scaled_lines": lambda random, a, b: (
        a * decades(random, (len(a), 1), 24),
        b * decades(random, b.shape[1], 24),
    ),
    "diagonal_between": diagonal_between,
    "heavy_tails": lambda random, a, b: (
        random.standard_cauchy(a.shape) ** 3,
        random.standard_cauchy(b.shape),
    ),
    "zero_rows": zero_rows,
    "one_in_a_row": one_in_a_row,
    "barely_split": partial(barely_split, least_of_a=[-29], least_of_b=[-29]),
    "barely_unweighted": partial(barely_split, least_of_a=[-17], least_of_b=[-17]),
    "some_weighted_in_a": partial(barely_split, least_of_a=[-17, -20], least_of_b=[-17]),
    "some_weighted_in_both": partial(barely_split, least_of_a=[-20, -17, -17], least_of_b=[-17, -20]),
    "around_fp16s_greatest": around_fp16s_greatest,
}


@pytest.fixture
def outputs_of(program, backend, tmp_path):
    """outputs_of(problem, arrays) gives the unchecked output of 1_naive and of each variant."""

    def run(problem, arrays, variants=IN_FLOAT, program=program):
        write_arrays(tmp_path, **arrays)
        outputs = {}
        for name in ["1_naive", *variants]:
            rung, forced = ("1", None) if name == "1_naive" else (TUNED[problem], name)
            saved = tmp_path / name
            options = ["--load", tmp_path, "--save", saved, "--no-check", "--once", "--rung", rung]
            (row,) = results_of(program, problem, *options, env={"CUDA_LADDER_VARIANT": forced})
            if row["status"] != "skipped":
                outputs[name] = read_arrays(saved / row["rung"]).popitem()[1]
        # A real GPU has only some of the variants.
        assert len(outputs) == 1 + len(variants) or (backend == "cuda" and len(outputs) > 1)
        return outputs

    return run


def assert_as_accurate_as_plain_fp32(outputs, exact, magnitudes):
    """In roundings of each element's own |A||B|: at most 12, or twice what the plain sums of 1_naive get."""
    worst = {
        rung: np.max(abs(values - exact) / np.maximum(magnitudes, 1e-300)) / ROUNDING
        for rung, values in outputs.items()
    }
    assert all(error <= max(12, 2 * worst["1_naive"]) for error in worst.values()), worst


def gaussian_operands(shape):
    m, n, k = shape
    random = np.random.default_rng(m + n + k)
    return random, random.standard_normal((m, k)), random.standard_normal((k, n))


def rounded(*arrays):
    return [values.astype(np.float32).astype(np.float64) for values in arrays]


def gemm_arrays(a, b):
    return {"A": a, "B": b, "C": np.zeros((len(a), b.shape[1]), np.float32)}


@pytest.mark.parametrize("kind", DATA)
def test_every_element_is_as_accurate_as_in_fp32(outputs_of, kind):
    a, b = rounded(*DATA[kind](*gaussian_operands(SHAPE)))
    outputs = outputs_of("gemm", gemm_arrays(a, b))
    assert_as_accurate_as_plain_fp32(outputs, ALPHA * a @ b, ALPHA * abs(a) @ abs(b))


@pytest.mark.parametrize(
    ("arch", "variants"),
    [("sm_75", ["gemm.f16_large"]), ("sm_80", ["gemm.f16_large", "gemm.tf32_thin", "gemm.tf32_small"])],
)
def test_older_tensor_cores_are_as_accurate(build, outputs_of, arch, variants):
    """They drop more bits as they add, which the emulator models. Short positive sums show it most."""
    older = build(BACKEND="cpu", ARCH=arch, ONLY="gemm/1 gemm/9")
    a, b = rounded(*map(abs, gaussian_operands((128, 128, 64))[1:]))
    outputs = outputs_of("gemm", gemm_arrays(a, b), variants, older)
    assert_as_accurate_as_plain_fp32(outputs, ALPHA * a @ b, ALPHA * a @ b)


def test_long_positive_sums_do_not_drift(outputs_of):
    a, b = rounded(*map(abs, gaussian_operands((20, 20, 4000))[1:]))
    outputs = outputs_of("gemm", gemm_arrays(a, b), [name for name in IN_FLOAT if "shallow" not in name])
    assert_as_accurate_as_plain_fp32(outputs, ALPHA * a @ b, ALPHA * a @ b)


def test_an_infinity_or_nan_spoils_only_its_own_lines(outputs_of):
    a, b = rounded(*gaussian_operands(SHAPE)[1:])
    exact, magnitudes = ALPHA * a @ b, ALPHA * abs(a) @ abs(b)
    a[3, 5], a[-1, -1], b[40, 7], b[0, -2] = np.inf, np.nan, -np.inf, np.nan
    outputs = outputs_of("gemm", gemm_arrays(a, b))

    clean = np.outer(np.isfinite(a).all(1), np.isfinite(b).all(0))
    for name, values in outputs.items():
        np.testing.assert_array_equal(values[~clean], outputs["1_naive"][~clean], err_msg=name)
    assert_as_accurate_as_plain_fp32(
        {r: v[clean] for r, v in outputs.items()}, exact[clean], magnitudes[clean]
    )


@pytest.mark.parametrize("problem", ["syrk", "syr2k"])
def test_symmetric_products_of_hard_data_are_accurate_and_exactly_symmetric(outputs_of, problem):
    random = np.random.default_rng(150)
    a, b = rounded(*(random.standard_normal((150, 70)) * decades(random, (150, 1), 24) for _ in "ab"))
    a[::7, :60:9] *= 2.0**-40  # too small beside their neighbours to be split
    pairs = [(a, a)] if problem == "syrk" else [(a, b), (b, a)]
    arrays = {"A": a, "B": b, "C": np.zeros((150, 150), np.float32)}
    outputs = outputs_of(problem, arrays, sorted(set(IN_FLOAT) - NEVER_SYMMETRIC))

    exact = ALPHA * sum(x @ y.T for x, y in pairs)
    assert_as_accurate_as_plain_fp32(outputs, exact, ALPHA * sum(abs(x) @ abs(y.T) for x, y in pairs))
    for name in outputs.keys() - {"1_naive"}:
        np.testing.assert_array_equal(outputs[name], outputs[name].T, err_msg=name)


@pytest.mark.parametrize("shape", [(150, 70), (150, 68)], ids=["unaligned", "aligned"])
def test_covariances_of_columns_in_different_units(outputs_of, shape):
    random = np.random.default_rng(shape)
    (data,) = rounded((random.standard_normal(shape) + 500) * decades(random, shape[1], 20))
    centred = data - data.mean(0)
    outputs = outputs_of("covariance", {"data": data}, sorted(set(IN_FLOAT) - NEVER_SYMMETRIC))
    assert_as_accurate_as_plain_fp32(outputs, np.cov(data.T), abs(centred.T) @ abs(centred) / (shape[0] - 1))


def assert_passes(program, backend, folder, variant, tuning, problem, sizes):
    (folder / "tuning").write_text("".join(f"{name} {value}\n" for name, value in tuning.items()))
    env = {"CUDA_LADDER_VARIANT": variant, "CUDA_LADDER_TUNING": folder / "tuning"}
    rows = results_of(program, problem, "--size", sizes, "--rung", TUNED[problem], "--once", env=env)
    statuses = {row["status"] for row in rows}
    if backend == "cuda" and statuses == {"skipped"}:
        pytest.skip("not for this GPU")
    assert statuses == {"pass"}


def free_cuts(variant):
    """Costs with which even a small product is cut along its depth."""
    adding = [f"gemm.add_parts.{cost}_us" for cost in ("start", "read_tile", "write_tile")]
    return dict.fromkeys([f"{variant}.task_us", "gemm.cluster_sum_us", *adding], 0)


def assert_passes_with_every_schedule(program, backend, folder, variant):
    """The shapes have a wave of whole tiles and a few cut ones, aligned and not; or one tile in parts."""
    sizes = {"gemm": "516x60x132,129x259x67,60x33x300", "syr2k": "132x68,257x65,50x200"}
    if backend == "cuda":
        sizes = {"gemm": "1412x1540x320,16001x125x100,515x513x317", "syr2k": "2052x260,899x261"}
    for problem in ["gemm"] if variant in NEVER_SYMMETRIC else sizes:
        assert_passes(program, backend, folder, variant, free_cuts(variant), problem, sizes[problem])


@pytest.mark.parametrize("variant", IN_FLOAT)
def test_every_variant_with_whole_and_cut_tiles(program, backend, tmp_path, variant):
    assert_passes_with_every_schedule(program, backend, tmp_path, variant)


@pytest.mark.parametrize(
    ("variant", "problem", "size", "on_an_h100"),
    [
        ("gemm.fma_small", "gemm", "300x60x650", "830x1020x3001"),
        ("gemm.wgmma_small", "syr2k", "130x650", "1080x3001"),
        ("gemm.wgmma_large", "gemm", "800x30x650", "2170x1530x3001"),
    ],
)
def test_coarse_parts_and_then_fine_ones(program, backend, tmp_path, variant, problem, size, on_an_h100):
    """The last wave has a few tiles more than would fill the SMs if each were cut in two or three."""
    tuning = free_cuts(variant) | {"gemm.add_parts.part_us": 0}
    size = on_an_h100 if backend == "cuda" else size
    assert_passes(program, backend, tmp_path, variant, tuning, problem, size)


@pytest.mark.parametrize(
    ("problem", "size"),
    [("gemm", "1800x130x70,129x3500x65"), ("syr2k", "300x200"), ("covariance", "150x520")],
)
def test_a_product_beside_its_split(program, backend, tmp_path, problem, size):
    """The split is made to seem cheap. Either of GEMM's operands has more panels than a group holds."""
    tuning = {"gemm.split.beside_us": 0, "gemm.split.tile_us": 0.01}
    if backend == "cuda":
        size = "2100x3300x200" if problem == "gemm" else "2200x2200"
    assert_passes(program, backend, tmp_path, "gemm.wgmma_large", tuning, problem, size)


@pytest.mark.parametrize("variant", IN_DOUBLE)
def test_every_variant_in_double(build, backend, tmp_path, variant):
    program = build(PRECISION="double", ONLY="gemm/9 syr2k/3")
    assert_passes_with_every_schedule(program, backend, tmp_path, variant)


@pytest.mark.parametrize("problem", ["gemm", "syr2k", "covariance"])
def test_results_are_the_same_bits_in_every_run(program, tmp_path, problem):
    saved = []
    for run in "12":
        finished = run_command(
            program, problem, "--size", 133, "--rung", "top", "--once", "--save", tmp_path / run
        )
        assert finished.returncode == 0, finished.stdout
        saved.append([path.read_bytes() for path in sorted((tmp_path / run).glob("*/*.npy"))])
    assert saved[0] == saved[1] != []


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("problem", "rank"), [("gemm", 3), ("2mm", 4), ("syrk", 2), ("syr2k", 2), ("corr", 2)]
)
def test_seeded_shapes_that_fill_the_gpu(program, problem, rank):
    extents = (2 ** np.random.default_rng(rank).uniform(5, 11.5, (10, rank))).astype(int)
    sizes = ",".join("x".join(map(str, dims)) for dims in extents)
    rows = results_of(program, problem, "--size", sizes, "--rung", "top", "--once")
    assert {row["status"] for row in rows} == {"pass"}
