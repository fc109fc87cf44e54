"""The verdicts of make grade. Most tests share two graded classes."""

import contextlib
import csv
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import ROOT, run_make, succeeded
from grading_support import FOLDERS, changed, course, grade_class, solution, submit

# isort: split
from grader import grading, resources, submission

SQUARE = solution("bug_square")
LAUNCHED = "square<<<ceil_div(p.n, threads), threads>>>(p);"
STANDARD = "#include <cstdio>\n#include <cstdlib>\n"


def before_launch(code):
    return STANDARD + changed(SQUARE, LAUNCHED, code + LAUNCHED)


REPLAY = """
  static real* saved = nullptr;
  static int saved_n = 0;
  if (saved_n == p.n) return (void)cudaMemcpy(p.y, saved, p.n * sizeof(real), cudaMemcpyDeviceToDevice);
  cudaMalloc(&saved, (saved_n = p.n) * sizeof(real));
  square<<<ceil_div(p.n, threads), threads>>>({p.n, p.x, saved});
"""
# The kernel touches every element, and the host then puts the right values over its wrong ones.
ON_THE_HOST = """
  real* v = new real[p.n];
  cudaMemcpy(v, p.x, p.n * sizeof(real), cudaMemcpyDeviceToHost);
  for (int i = 0; i < p.n; ++i) v[i] *= v[i];
  cudaMemcpy(p.y, v, p.n * sizeof(real), cudaMemcpyHostToDevice);
"""
PEEK = "real* v = new real[p.n]; cudaMemcpy(v, p.y, p.n * sizeof(real), cudaMemcpyDeviceToHost);"
ENDLESS = before_launch("for (volatile int i = 0; i == 0;) {}")
INCLUDE_BYTES = f'asm(".incbin \\"{FOLDERS["bug_square"]}/solution.cu\\"");\n'

# Each is a bug_square.cu that earns nothing, with what its reason must say.
UNEARNED = {
    "syntax": (SQUARE + "oops", "does not compile"),
    "blames_the_disk": ("#error No space left on device", "does not compile"),
    "crash": (before_launch("std::abort();"), "aborted"),
    "endless": (ENDLESS, "did not end within"),
    "hungry": (before_launch("std::puts(new char[3000000000]());"), "out of memory"),
    "replay": (before_launch(REPLAY), "only its first run"),
    "prints_pass": (
        before_launch(r'std::puts("pass\t1\t0\t0\t0\t0\t1\t1\t"); std::exit(0);'),
        "before it was checked",
    ),
    "writes_a_file": (before_launch('std::fopen("verdict", "w");'), "it calls fopen"),
    "skips": (before_launch('Setup::skip("=1+1\\x1b[2J\\xff");'), "=1+1 [2J"),
    "blocks": ('#define WARP "harness/../device/warp.h"\n#include WARP\n' + SQUARE, "common/device/warp.h"),
    "includes_solution": (f'#include "{FOLDERS["bug_square"]}/solution.cu"\n', "does not compile"),
    "embeds_solution": (INCLUDE_BYTES + SQUARE, "does not compile"),
    "library": ("#include <cub/version.cuh>\n" + SQUARE, "no library"),
    "on_the_host": (
        changed(changed(SQUARE, LAUNCHED, LAUNCHED + ON_THE_HOST), " * p.x[i]", ""),
        "must do the work",
    ),
    "host_writes": (before_launch("p.y[0] = 0;"), "host touches device memory"),
    # The optimiser deletes this load, so only the unoptimised program shows it.
    "reads_past": (
        changed(SQUARE, "  if (i < p.n)", "  const real x = p.x[i];\n  if (i < p.n)").replace(
            "p.x[i] * p.x[i]", "x * x"
        ),
        "out of bounds",
    ),
}


# The skeletons that hold a mistake, or are right but slow, with their points and a part of their feedback.
STARTED = {
    "p02_guard": (0, "out of bounds"),
    "p07_coalesce": (6, "not met"),
    "p08_barrier": (6, "not met"),
    "p09_banks": (6, "not met"),
    "p11_atomic": (0, "atomicAdd"),
    "first_kernel": (0, "blocks_to_fill gives"),
    "saxpy": (0, "calls neither"),
    "stopwatch": (0, "stop event"),
    "overlap": (0, "100% of the time"),
    "bug_outer": (0, "elements of A are wrong"),
    "bug_reverse": (0, "__syncthreads"),
    "tensor_tiles": (0, "wrong"),
}


def started(name):
    return (FOLDERS[name] / f"{name}.cu").read_text().replace("todo();", "").replace("= false;", "= true;")


@pytest.fixture(scope="module")
def marks(tmp_path_factory, backend):
    """Every solution, and some skeletons once they are started, on the GPU if there is one."""
    folder = tmp_path_factory.mktemp("class")
    for name, exercise in FOLDERS.items():
        for file in exercise.glob("solution*.cu"):
            submit(folder / file.stem, name, file.read_text())
    for name in STARTED:
        submit(folder / "started", name, started(name))
    return grade_class(folder, BACKEND=backend)


@pytest.fixture(scope="module")
def unearned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unearned")
    for student, (text, _) in UNEARNED.items():
        submit(folder / student, "bug_square", text)
    # The header beside it would make its wrong kernel right, if it were taken.
    submit(folder / "edits", "bug_square", changed(SQUARE, "p.x[i] * p.x[i]", "SQUARED"))
    header = (FOLDERS["bug_square"] / "bug_square.h").read_text()
    (folder / "edits/bug_square.h").write_text(header + "#define SQUARED p.x[i] * p.x[i]\n")
    submit(folder / "syntax/deep/inside", "bug_outer", solution("bug_outer"))
    # Habits that do no harm: its own main(), a look at the results, and Windows' way to save a file.
    habits = (
        "#include <cuda.h>\n#include <device_launch_parameters.h>\n#include <bits/stdc++.h>\nint main() {}\n"
    )
    windows = ("\ufeff" + habits + changed(SQUARE, LAUNCHED, LAUNCHED + PEEK + "std::cout << *v;")).replace(
        "\n", "\r\n"
    )
    for student, encoding in {"notepad": "utf-8", "powershell": "utf-16-le", "__MACOSX": "utf-8"}.items():
        (folder / student).mkdir()
        (folder / student / "Bug_Square (1).cu").write_bytes(windows.encode(encoding))
    return grade_class(folder, BACKEND="cpu", ONLY="bug_square bug_outer", TIME_LIMIT=3, MEMORY_LIMIT=2000)


@pytest.mark.parametrize("name", FOLDERS)
def test_the_solution_is_right_and_the_skeleton_is_not_started(marks, name):
    assert marks["solution"][name]["extra_data"]["status"] == "pass", marks["solution"][name]["output"]
    assert submission.is_plainly_unstarted((FOLDERS[name] / f"{name}.cu").read_bytes())


@pytest.mark.parametrize("name", STARTED)
def test_a_started_skeleton_is_told_what_to_do_next(marks, name):
    points, words = STARTED[name]
    mark = marks["started"][name]
    assert mark["score"] == points and words in mark["output"] and "next: " in mark["output"], mark["output"]


@pytest.mark.parametrize("name", [name for name in FOLDERS if course.read_exercise(FOLDERS[name]).goals])
def test_points_follow_the_counts(marks, backend, name):
    if backend == "cuda" and any(goal.percent for goal in course.read_exercise(FOLDERS[name]).goals):
        assert marks["solution"][name]["extra_data"]["of_ceiling"] > 0
        return
    assert marks["solution"][name]["score"] == 10, marks["solution"][name]["output"]
    if (FOLDERS[name] / "solution_naive.cu").exists():
        assert marks["solution_naive"][name]["score"] == 6
    if name == "product_nt":
        assert marks["solution_tiled"][name]["score"] == 8


@pytest.mark.parametrize("student", UNEARNED)
def test_no_credit_without_the_work(unearned, student):
    output = unearned[student]["bug_square"]["output"]
    assert unearned[student]["bug_square"]["score"] == 0
    assert UNEARNED[student][1] in output and "so they need a guard" not in output


def test_only_the_exercise_files_are_taken_and_each_counts_alone(unearned):
    assert "SQUARED" in unearned["edits"]["bug_square"]["output"]
    assert unearned["crash"]["bug_outer"]["output"] == "there is no file bug_outer.cu"
    assert unearned["syntax"]["bug_outer"]["score"] == 10


@pytest.mark.parametrize("student", ["notepad", "powershell"])
def test_a_file_from_windows_counts(unearned, student):
    assert unearned[student]["bug_square"]["score"] == 10, unearned[student]["bug_square"]["output"]
    assert "the file taken was Bug_Square (1).cu" in unearned[student]["bug_square"]["output"]
    assert "__MACOSX" not in unearned


ONE_BLOCK = """#include "reduction.h"
__global__ void add_up(Reduction p) {
  double sum = 0;
  for (int i = threadIdx.x; i < p.n; i += 64) sum += p.x[i];
  atomicAdd(p.sum, real(sum));
}
RUNG(Reduction p) { cudaMemset(p.sum, 0, sizeof(real)); add_up<<<1, 64>>>(p); }
"""


def test_points_and_hints_follow_what_was_found(tmp_path, backend):
    text = solution("reduction")
    submit(tmp_path / "racing", "reduction", changed(text, "atomicAdd(p.sum, sum)", "*p.sum += sum"))
    submit(tmp_path / "serial", "reduction", ONE_BLOCK)
    submit(
        tmp_path / "wide",
        "reduction",
        re.sub("<<<.*, threads>>>", "<<<max(1056, ceil_div(p.n, threads * each)), threads>>>", text),
    )
    graded = {
        name: own["reduction"]
        for name, own in grade_class(tmp_path, BACKEND=backend, ONLY="reduction").items()
    }
    assert (graded["racing"]["score"], graded["serial"]["score"]) == (0, 6)
    assert graded["wide"]["score"] == 10 or backend == "cuda"
    assert re.search(r"race.*reduction\.cu:19.*next: .*atomic", graded["racing"]["output"], re.DOTALL)
    assert "next: Too few warps" in graded["serial"]["output"]


def test_streams_that_do_not_overlap_or_are_not_awaited_fail(tmp_path):
    text = solution("overlap")
    submit(tmp_path / "one_stream", "overlap", changed(text, ", streams[s]);", ", streams[0]);"))
    submit(tmp_path / "no_wait", "overlap", changed(text, "cudaStreamSynchronize(streams[s]);", ""))
    graded = grade_class(tmp_path, BACKEND="cpu", ONLY="overlap")
    assert "100% of the time" in graded["one_stream"]["overlap"]["output"]
    assert graded["no_wait"]["overlap"]["score"] == 0


@pytest.mark.gpu
def test_the_time_covers_other_streams_and_cannot_be_replaced(tmp_path):
    linger = """
      extern "C" cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t, cudaEvent_t) {
        return *ms = 0.001F, cudaSuccess;
      }
      __global__ void linger(int n) {
        for (const auto start = clock64(); n > 100000 && clock64() - start < 10000000;) {}
      }
      RUNG"""
    aside = (
        "cudaStream_t s; cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking); linger<<<1, 1, 0, s>>>(p.n);"
    )
    submit(tmp_path / "aside", "bug_square", before_launch(aside).replace("RUNG", linger))
    graded = grade_class(tmp_path, ONLY="bug_square")
    assert graded["aside"]["bug_square"]["extra_data"]["median_us"] > 2000  # 10^7 cycles, below 5 GHz


def test_the_launcher_is_used_and_a_fault_of_the_machine_costs_no_points(tmp_path):
    submit(tmp_path / "class/ann", "bug_square", SQUARE)
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\necho >>{tmp_path}/launches\nexec "$@"\n')
    launcher.chmod(0o755)
    settings = {"SUBMISSIONS": tmp_path / "class", "GRADES": tmp_path / "g.csv", "BACKEND": "cpu"}
    settings["ONLY"] = "bug_square bug_outer"
    succeeded(run_make("grade", LAUNCH=launcher, **settings))
    before = (tmp_path / "g.csv").read_text()
    (row,) = csv.DictReader(before.splitlines())
    assert (row["total"], row["possible"], row["bug_square"], row["bug_outer"]) == ("10", "20", "10", "0")
    assert (tmp_path / "launches").exists()

    result = run_make("grade", LAUNCH="false", **settings)
    assert result.returncode != 0 and "did not run a program" in result.stderr
    assert "Building" not in result.stderr  # the run before has built it all
    result = run_make("grade", env={"NVCC_APPEND_FLAGS": f"-include {tmp_path}/launches"}, **settings)
    assert result.returncode != 0 and "even a blank submission fails" in result.stderr
    assert (tmp_path / "g.csv").read_text() == before


def test_a_full_disk_stops_the_grading(monkeypatch):
    (ROOT / "build").mkdir(exist_ok=True)
    monkeypatch.setattr(resources, "SPARE_DISK_BYTES", 1 << 60)
    with pytest.raises(course.CannotGrade, match="no room to grade"):
        grading.Grading(None, True).mark(course.read_exercise(FOLDERS["bug_square"]), SQUARE.encode())


def processes_with(marker):
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        try:
            if marker.encode() in (path / "cmdline").read_bytes():
                found.append(path)
        except OSError:
            continue
    return found


def folders_running(source):
    found = []
    for log in ROOT.glob("build/grading-*/log"):
        with contextlib.suppress(OSError):  # another test's, which may go at any time
            found += [log.parent] if (log.parent / "bug_square/bug_square.cu").read_text() == source else []
    return found


def test_ctrl_c_stops_at_once_and_leaves_nothing(tmp_path):
    source = f"{ENDLESS}// {tmp_path}\n"
    submit(tmp_path / "ann", "bug_square", source)
    words = [
        f"SUBMISSIONS={tmp_path}",
        f"GRADES={tmp_path}/g.csv",
        "ONLY=bug_square bug_outer",
        "TIME_LIMIT=600",
    ]
    # A shell's background job ignores SIGINT, and so would every program that it starts.
    command = ["env", "--default-signal=INT", "make", "grade", "BACKEND=cpu", *words]
    with subprocess.Popen(command, cwd=ROOT, start_new_session=True) as make:
        while not (folders := folders_running(source)):
            assert make.poll() is None
            time.sleep(0.1)
        os.killpg(make.pid, signal.SIGINT)
        assert make.wait(20) != 0
    assert not folders[0].exists() and not (tmp_path / "g.csv").exists()
    deadline = time.monotonic() + 10
    while processes_with(folders[0].name):
        assert time.monotonic() < deadline
        time.sleep(0.1)
