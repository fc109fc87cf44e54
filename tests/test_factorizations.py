"""LU and GRAMSCHM on hard matrices. These judge the factors by the bounds of numerical analysis."""

import numpy as np
import pytest
from harness_runs import read_arrays, results_of, write_arrays

U = 2.0**-24  # a float's rounding
INTEGERS = "gramschmidt.integer_gram"


@pytest.fixture
def factor(program, tmp_path):
    """factor(problem, A) gives A as the rungs saw it, and each later rung's outputs, all in FP64."""

    def run_rungs(problem, matrix, variant=None):
        matrix = matrix.astype(np.float32)
        folder = write_arrays(tmp_path / "in", A=matrix)
        options = ("--rung", "5_tuned" if variant else "2,3,4,5", "--load", folder, "--save", folder / "out")
        rows = results_of(
            program, problem, "--once", "--no-check", *options, env={"CUDA_LADDER_VARIANT": variant}
        )
        rungs = [row["rung"] for row in rows if row["status"] != "skipped"]
        if variant == INTEGERS and not rungs:
            pytest.skip("needs Hopper")
        assert "5_tuned" in rungs
        outputs = {rung: read_arrays(folder / "out" / rung) for rung in rungs}
        wide = {
            rung: {name: x.astype(float) for name, x in arrays.items()} for rung, arrays in outputs.items()
        }
        return matrix.astype(float), wide

    return run_rungs


def dominant(n, random):
    return random.uniform(-1, 1, (n, n)) + 2 * np.sqrt(n) * np.eye(n)


def conditioned(rows, columns, condition, spectrum, random):
    """A matrix with that condition number, whose singular values fall evenly, or only at the very end."""
    left = np.linalg.qr(random.standard_normal((rows, columns)))[0]
    right = np.linalg.qr(random.standard_normal((columns, columns)))[0]
    powers = np.linspace(0, 1, columns) if spectrum == "even" else np.arange(columns) == columns - 1
    return left * condition ** -powers.astype(float) @ right


def decades(count, span, random):
    return 10.0 ** random.uniform(-span / 2, span / 2, count)


def assert_lu_is_stable(a, outputs):
    """The textbook's bound on each element of L U - A, with the usual root in place of its factor n."""
    for rung, arrays in outputs.items():
        lower, upper = np.tril(arrays["A"]), np.triu(arrays["A"], 1) + np.eye(len(a))
        bound = 2 * np.sqrt(len(a)) * U * (np.abs(lower) @ np.abs(upper))
        assert (np.abs(lower @ upper - a) <= bound).all(), rung


def assert_qr_is_accurate(a, outputs):
    """Bounds that modified Gram-Schmidt in floats meets with little to spare."""
    lengths = np.linalg.norm(a, axis=0)
    condition = np.linalg.cond(a / lengths)
    for rung, arrays in outputs.items():
        q, r = arrays["Q"], arrays["R"]
        assert (np.diag(r) > 0).all() and not np.tril(r, -1).any(), rung
        assert (np.linalg.norm(q @ r - a, axis=0) <= (4 + np.sqrt(len(r))) * U * lengths).all(), rung
        assert np.linalg.norm(q.T @ q - np.eye(len(r)), 2) <= U * (16 + np.sqrt(len(r)) / 2 * condition), rung


@pytest.mark.parametrize(("row_span", "column_span"), [(0, 0), (30, 0), (0, 30), (16, 16)])
def test_lu_is_stable_however_rows_and_columns_are_scaled(factor, row_span, column_span):
    random = np.random.default_rng(row_span + 2 * column_span)
    n = int(random.integers(130, 200))
    a = decades(n, row_span, random)[:, None] * dominant(n, random) * decades(n, column_span, random)
    assert_lu_is_stable(*factor("lu", a))


@pytest.mark.parametrize("kind", ["gaussian", "ill-conditioned"])
def test_lu_is_stable_when_its_squares_on_the_diagonal_are_ill_conditioned(factor, kind):
    # Multiplying by their inverses, in place of solving, would fail here.
    random = np.random.default_rng(1)
    root = conditioned(150, 150, 300, "even", random)
    assert_lu_is_stable(
        *factor("lu", random.standard_normal((150, 150)) if kind == "gaussian" else root.T @ root)
    )


@pytest.mark.parametrize("flaw", [0.0, np.nan, np.inf])
def test_lu_ends_and_keeps_the_steps_before_a_bad_pivot(factor, flaw):
    a = dominant(140, np.random.default_rng(2))
    a[70, :71] = 0
    a[70, 70] = flaw
    a, outputs = factor("lu", a)
    assert_lu_is_stable(a[:70, :70], {rung: {"A": x["A"][:70, :70]} for rung, x in outputs.items()})
    assert not any(np.isfinite(x["A"]).all() for x in outputs.values())


@pytest.mark.parametrize("problem", ["lu", "gramschmidt"])
def test_input_with_the_bits_of_the_sentinel_does_not_hang(factor, problem):
    _, outputs = factor(problem, np.full((140, 140), -1, np.int32).view(np.float32))
    assert all(np.isnan(x[0, 0]) for arrays in outputs.values() for x in arrays.values())


@pytest.mark.parametrize("spectrum", ["even", "last"])
@pytest.mark.parametrize("condition", [1e1, 1e3, 1e5])
def test_qr_loses_orthogonality_only_in_proportion_to_the_condition_number(factor, condition, spectrum):
    random = np.random.default_rng(int(condition))
    columns = int(random.integers(130, 200))
    a = conditioned(columns + int(random.integers(0, 100)), columns, condition, spectrum, random)
    assert_qr_is_accurate(*factor("gramschmidt", a * decades(columns, 30, random)))


@pytest.mark.parametrize("columns", [140, 139])
@pytest.mark.parametrize("variant", ["gramschmidt.narrow_panels", "gramschmidt.one_panel", INTEGERS])
def test_every_variant_of_qr_is_accurate(factor, variant, columns):
    random = np.random.default_rng(columns)
    a = conditioned(170, columns, 1e4, "even", random) * decades(columns, 30, random)
    assert_qr_is_accurate(*factor("gramschmidt", a, variant))


@pytest.mark.parametrize(("rows", "columns"), [(290, 270), (16500, 5)])
def test_a_gram_matrix_of_integers_gives_r_to_a_rounding(factor, rows, columns):
    random = np.random.default_rng(rows)
    a = conditioned(rows, columns, 2, "even", random) * decades(columns, 50, random)
    a, outputs = factor("gramschmidt", a, INTEGERS)
    r = np.linalg.cholesky(a.T @ a).T
    assert (np.linalg.norm(outputs["5_tuned"]["R"] - r, axis=0) <= 1.5 * U * np.linalg.norm(r, axis=0)).all()


def test_small_values_beside_huge_ones_are_not_rounded_to_integers(factor):
    a = np.eye(90) + 1e-12 * np.random.default_rng(8).uniform(1, 2, (90, 90))
    a, outputs = factor("gramschmidt", a, INTEGERS)
    np.testing.assert_allclose(outputs["5_tuned"]["R"], np.linalg.cholesky(a.T @ a).T, rtol=2 * U)


@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_qr_of_a_matrix_whose_squares_do_not_fit_a_float(factor, scale):
    assert_qr_is_accurate(*factor("gramschmidt", scale * np.random.default_rng(7).standard_normal((150, 70))))


def test_qr_copes_with_a_panel_that_is_ill_conditioned_in_itself(factor):
    # The later columns lie close to the first panel's span, so they show any flaw in its orthogonality.
    random = np.random.default_rng(3)
    panel = conditioned(200, 128, 1e4, "even", random)
    later = np.linalg.qr(panel)[0] @ random.standard_normal((128, 20)) + 1e-2 * random.standard_normal(
        (200, 20)
    )
    assert_qr_is_accurate(*factor("gramschmidt", np.hstack([panel, later])))


@pytest.mark.parametrize("shape", [(3001, 7), (400, 140)])
def test_qr_with_rows_over_many_decades(factor, shape):
    random = np.random.default_rng(4)
    a = decades(shape[0], 8, random)[:, None] * random.standard_normal(shape)
    assert_qr_is_accurate(*factor("gramschmidt", a))


@pytest.mark.parametrize("variant", [None, INTEGERS])
@pytest.mark.parametrize("flaw", ["copy", "zero", "nan"])
def test_qr_ends_and_keeps_the_columns_before_a_bad_one(factor, flaw, variant):
    a = np.random.default_rng(5).standard_normal((200, 140))
    a[:, 70] = {"copy": a[:, 3], "zero": 0, "nan": np.nan}[flaw]
    a, outputs = factor("gramschmidt", a, variant)
    q, r = np.linalg.qr(a[:, :70])
    for rung, arrays in outputs.items():
        assert np.abs(arrays["Q"][:, :70] - q * np.sign(np.diag(r))).max() <= 8 * U, rung


@pytest.mark.gpu
def test_hard_matrices_that_are_wide_enough_for_the_tensor_cores(factor):
    random = np.random.default_rng(6)
    a = conditioned(1300, 1100, 1e5, "even", random)
    assert_qr_is_accurate(*factor("gramschmidt", a * decades(1100, 30, random)))
    n = 2700
    assert_lu_is_stable(
        *factor("lu", decades(n, 16, random)[:, None] * dominant(n, random) * decades(n, 16, random))
    )
