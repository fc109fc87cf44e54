"""make explain: its counts, the faults that it finds, and its silence on right kernels."""

import csv
import functools
import random
import re
from collections import Counter

import pytest
from conftest import ROOT, run_command, run_make, succeeded
from test_emulator import PROGRAMS, line_of


@pytest.fixture(scope="module")
def explain(tmp_path_factory):
    """explain(name, *arguments) runs a program of tests/emulator/, and gives the result and the counts."""
    folder = tmp_path_factory.mktemp("explain")

    @functools.cache
    def program(name):
        succeeded(run_make("explainer", SOURCE=PROGRAMS / f"{name}.cu", PROGRAM=folder / name))
        return folder / name

    def run_program(name, *arguments):
        result = run_command(program(name), *arguments, env={"CUDA_LADDER_COUNTS": folder / "counts.csv"})
        return result, read_counts(folder / "counts.csv")

    return run_program


def read_counts(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def counted(rows, kernel, comment, kind):
    """The requests and their cost on one line of patterns.cu."""
    line = line_of("patterns.cu", comment).split(":")[1]
    (row,) = [r for r in rows if (r["kernel"], r["line"], r["kind"]) == (kernel, line, kind)]
    return int(row["requests"]), int(row["cost"])


def test_padding_removes_the_bank_conflicts_of_a_transpose(explain):
    result, rows = explain("patterns")
    assert counted(rows, "transpose<0>", "out of the tile", "shared load") == (512, 32 * 512)
    assert counted(rows, "transpose<1>", "out of the tile", "shared load") == (512, 512)
    assert counted(rows, "transpose<0>", "into the tile", "global load") == (512, 4 * 512)
    assert succeeded(result).stdout.count("31.0 bank conflicts per request (32.0-way)") == 1


def test_lanes_join_again_after_a_branch(explain):
    _, rows = explain("patterns")
    assert counted(rows, "diverge", "diverged", "global load") == (10, 40)
    assert counted(rows, "diverge", "joined again", "global store") == (1, 4)


def test_counts_are_repeatable(explain):
    assert explain("patterns")[0].stdout == explain("patterns")[0].stdout != ""


@pytest.mark.parametrize("seed", range(12))
def test_random_gathers_cost_their_sectors_and_busiest_bank(explain, seed):
    rng = random.Random(seed)
    span = rng.choice([4, 64, 1024])
    elements = [rng.randrange(span) if lane == 0 or rng.random() < 0.8 else -1 for lane in range(32)]
    wanted = set(elements) - {-1}
    result, rows = explain("patterns", 4, *elements)
    succeeded(result)
    assert counted(rows, "gather", "gathered", "global load") == (1, len({e // 8 for e in wanted}))
    assert counted(rows, "gather", "looked up", "shared load") == (
        1,
        max(Counter(e % 32 for e in wanted).values()),
    )


# Bytes per lane, each lane's element, and the passes of the store and of the load that ncu counts on an H100.
WIDE_PATTERNS = [
    (8, range(32), 2, 2),
    (8, [lane // 2 for lane in range(32)], 2, 1),
    (8, [lane % 4 for lane in range(32)], 2, 2),
    (8, range(0, 64, 2), 4, 4),
    (16, range(32), 4, 4),
    (16, [0] * 32, 4, 2),
    (16, [lane % 2 for lane in range(32)], 4, 2),
    (16, [lane % 8 for lane in range(32)], 4, 4),
    (16, [lane // 2 * 32 for lane in range(32)], 16, 16),
    (16, [*range(8), *[-1] * 24], 1, 1),
]


@pytest.mark.parametrize(("size", "elements", "store", "load"), WIDE_PATTERNS)
def test_wide_shared_accesses_cost_what_ncu_counts(explain, size, elements, store, load):
    _, rows = explain("patterns", size, *elements)
    assert counted(rows, "gather", "gathered", "shared store") == (1, store)
    assert counted(rows, "gather", "looked up", "shared load") == (1, load)


@pytest.mark.parametrize(
    "case", ["both_barriers", "syncwarp", "half_syncwarp", "same_value", "atomics", "bytes", "last_elements"]
)
def test_right_kernels_raise_no_alarm(explain, case):
    result, _ = explain("hazards", case)
    assert succeeded(result).stdout.startswith("cudaSuccess")
    assert "FAULT" not in result.stdout


# The kind of fault, a phrase of its description, and the comments of the lines that it must name.
FAULTS = {
    "no_first_barrier": ("race", "`packs`", "exchange writes", "exchange reads"),
    "no_second_barrier": ("race", "`packs`", "exchange writes", "exchange reads"),
    "no_syncwarp": ("race", "thread (1,0,0) reads", "warp writes", "warp reads"),
    "beyond_mask": ("race", "thread (16,0,0) writes", "warp writes", "warp reads"),
    "beyond_warp": ("race", "thread (32,0,0) reads", "warp writes", "warp reads"),
    "different_values": ("race", "`flag`", "all write", "all write"),
    "atomics_read_early": ("race", "atomically", "counts", "reads the count"),
    "atomics_not_cleared": ("uninitialised read", "`total`", "counts"),
    "stale": ("uninitialised read", "byte 28 of `tile`, in block (1,0,0)", "stale read"),
    "past_global": ("out of bounds", "byte 256 of", "global reach"),
    "before_global": ("out of bounds", "byte -4 of", "global reach"),
    "far_from_global": ("out of bounds", "far from every array", "global reach"),
    "past_shared": ("out of bounds", "byte 128 of `tile`", "shared reach"),
    "past_row": ("out of bounds", "index 8", "column reach"),
    "past_dynamic": ("out of bounds", "has 64 bytes", "warp writes"),
}


@pytest.mark.parametrize("case", FAULTS)
def test_fault_names_its_lines_and_threads(explain, case):
    kind, phrase, *comments = FAULTS[case]
    result, rows = explain("hazards", case)
    assert result.returncode == 1
    _, fault = result.stdout.split("FAULT")
    assert f", {kind}: " in fault
    assert phrase in fault
    assert sorted(re.findall(r"hazards\.cu:\d+", fault)) == sorted(line_of("hazards.cu", c) for c in comments)
    assert len(set(re.findall(r"thread \(.*?\)", fault))) == len(comments)
    assert rows[-1]["kind"] == kind


def test_counts_that_cannot_be_written_are_an_error(tmp_path):
    result = run_make("explain", SOURCE=PROGRAMS / "patterns.cu", COUNTS=tmp_path / "missing" / "counts.csv")
    assert result.returncode != 0
    assert "missing/counts.csv: No such file" in result.stderr


def test_no_shipped_rung_raises_an_alarm(tmp_path):
    result = succeeded(run_make("explain", COUNTS=tmp_path / "counts.csv"))
    assert "FAULT" not in result.stdout
    naive = {row["rung"] for row in read_counts(tmp_path / "counts.csv") if row["rung"].endswith("/1_naive")}
    assert len(naive) == len(list(ROOT.glob("0*/*/problem.cpp")))


def test_each_barrier_of_the_tiled_gemm_is_missed(tmp_path):
    (rung,) = ROOT.glob("03_linear_algebra/gemm/2_*.cu")
    text = rung.read_text()
    (tmp_path / "gemm").mkdir()
    mutants = []
    for number, barrier in enumerate(re.finditer(r"__syncthreads\(\);", text)):
        mutants.append(tmp_path / "gemm" / f"9{number}_no_barrier.cu")
        mutants[-1].write_text(text[: barrier.start()] + text[barrier.end() :])
    counts = tmp_path / "counts.csv"
    result = run_make("explain", ONLY="gemm/2", EXTRA_RUNGS=" ".join(map(str, mutants)), COUNTS=counts)
    assert result.returncode != 0
    racing = {row["rung"] for row in read_counts(counts) if row["kind"] == "race"}
    assert racing == {f"GEMM/{mutant.stem}" for mutant in mutants} != set()
