"""The shared matrix product keeps FP32's accuracy in every element, whatever the data.

The harness judges an array against its largest value. Here each element is judged against its own element of
|A||B|, which is the bound that plain FP32 arithmetic has.
"""

import numpy as np
import pytest
from conftest import run_command
from harness_runs import assert_all_pass, read_arrays, results_of, write_arrays

ALPHA = 1.5
ROUNDING = 2.0**-24


def on_gpu(*shape):
    return pytest.param(shape, marks=pytest.mark.gpu)


# One for each kernel: the small ones; on an H100 the shallow one, clusters, and narrow tiles.
SHAPES = [
    (70, 45, 300),
    (257, 260, 70),
    on_gpu(16001, 125, 100),
    on_gpu(521, 779, 2000),
    on_gpu(1412, 1540, 520),
]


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
}


def outputs_of(program, problem, folder, **inputs):
    """Each numbered rung's output, unchecked by the harness."""
    write_arrays(folder, **inputs)
    rungs = "1,4,5,6" if problem == "gemm" else "1,2,top"
    results_of(
        program, problem, "--load", folder, "--save", folder / "out", "--no-check", "--once", "--rung", rungs
    )
    outputs = {path.name: read_arrays(path).popitem()[1] for path in (folder / "out").glob("[0-9]*/")}
    assert len(outputs) >= 2
    return outputs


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


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("kind", DATA)
def test_every_element_is_as_accurate_as_in_fp32(program, tmp_path, kind, shape):
    a, b = rounded(*DATA[kind](*gaussian_operands(shape)))
    outputs = outputs_of(program, "gemm", tmp_path, A=a, B=b, C=np.zeros(shape[:2], np.float32))
    assert_as_accurate_as_plain_fp32(outputs, ALPHA * a @ b, ALPHA * abs(a) @ abs(b))


@pytest.mark.parametrize("shape", [(20, 20, 20000), on_gpu(300, 300, 30000)], ids=str)
def test_long_positive_sums_do_not_drift(program, tmp_path, shape):
    a, b = rounded(*map(abs, gaussian_operands(shape)[1:]))
    outputs = outputs_of(program, "gemm", tmp_path, A=a, B=b, C=np.zeros(shape[:2], np.float32))
    assert_as_accurate_as_plain_fp32(outputs, ALPHA * a @ b, ALPHA * a @ b)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_an_infinity_or_nan_spoils_only_its_own_lines(program, tmp_path, shape):
    a, b = rounded(*gaussian_operands(shape)[1:])
    exact, magnitudes = ALPHA * a @ b, ALPHA * abs(a) @ abs(b)
    a[3, 5], a[-1, -1], b[40, 7], b[0, -2] = np.inf, np.nan, -np.inf, np.nan
    outputs = outputs_of(program, "gemm", tmp_path, A=a, B=b, C=np.zeros(shape[:2], np.float32))

    clean = np.outer(np.isfinite(a).all(1), np.isfinite(b).all(0))
    for rung, values in outputs.items():
        np.testing.assert_array_equal(values[~clean], outputs["1_naive"][~clean], err_msg=rung)
    assert_as_accurate_as_plain_fp32(
        {r: v[clean] for r, v in outputs.items()}, exact[clean], magnitudes[clean]
    )


@pytest.mark.parametrize("shape", [(150, 70), on_gpu(900, 500), on_gpu(2100, 300)], ids=str)
@pytest.mark.parametrize("problem", ["syrk", "syr2k"])
def test_symmetric_products_of_hard_data_are_accurate_and_exactly_symmetric(
    program, tmp_path, problem, shape
):
    random = np.random.default_rng(shape)
    a, b = rounded(*(random.standard_normal(shape) * decades(random, (shape[0], 1), 24) for _ in "ab"))
    a[::7, ::9] *= 2.0**-40  # too small beside their neighbours to be split
    pairs = [(a, a)] if problem == "syrk" else [(a, b), (b, a)]
    outputs = outputs_of(program, problem, tmp_path, A=a, B=b, C=np.zeros((shape[0],) * 2, np.float32))

    exact = ALPHA * sum(x @ y.T for x, y in pairs)
    assert_as_accurate_as_plain_fp32(outputs, exact, ALPHA * sum(abs(x) @ abs(y.T) for x, y in pairs))
    for rung in outputs.keys() - {"1_naive"}:
        np.testing.assert_array_equal(outputs[rung], outputs[rung].T, err_msg=rung)


@pytest.mark.parametrize("shape", [(300, 70), on_gpu(3000, 700)], ids=str)
def test_covariances_of_columns_in_different_units(program, tmp_path, shape):
    random = np.random.default_rng(shape)
    (data,) = rounded((random.standard_normal(shape) + 500) * decades(random, shape[1], 20))
    centred = data - data.mean(0)
    outputs = outputs_of(program, "covariance", tmp_path, data=data)
    assert_as_accurate_as_plain_fp32(outputs, np.cov(data.T), abs(centred.T) @ abs(centred) / (shape[0] - 1))


@pytest.mark.parametrize("problem", ["gemm", "syr2k", "covariance"])
def test_results_are_the_same_bits_in_every_run(program, tmp_path, problem):
    saved = []
    for run in "12":
        finished = run_command(
            program, problem, "--size", 333, "--rung", "top", "--once", "--save", tmp_path / run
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
    assert_all_pass(results_of(program, problem, "--size", sizes, "--once"))
