"""The example of docs/extending.md, built as it stands there."""

import re
import shutil

import pytest
from conftest import ROOT, run_make, succeeded
from harness_runs import results_of


@pytest.fixture(scope="module")
def course(tmp_path_factory, lend_objects):
    tree = tmp_path_factory.mktemp("course")
    for name in ("common", "tools"):
        shutil.copytree(ROOT / name, tree / name)
    lesson = tree / "03_linear_algebra"
    (lesson / "axpy").mkdir(parents=True)
    for name in ("Makefile", "common.mk", "pyproject.toml", f"{lesson.name}/run.cu"):
        shutil.copy(ROOT / name, tree / name)
    page = (ROOT / "docs/extending.md").read_text()
    for name, text in re.findall(r"```cpp\n// (\S+)\n(.*?)```", page, re.DOTALL):
        (lesson / name).write_text(text)
    lend_objects(tree)
    return tree


def test_the_example_builds_without_warnings_and_passes(course, backend):
    assert "warning" not in succeeded(run_make(cwd=course, ONLY="axpy", BACKEND=backend)).stderr
    rows = results_of(course / "run", "axpy", "--size", "awkward,mini")
    last = "pass" if backend == "cuda" else "skipped"
    expected = {("1_naive", "pass"), ("2_graph", "pass"), ("3_ptx", last)}
    assert {(row["rung"], row["status"]) for row in rows} == expected
