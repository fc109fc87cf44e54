"""The switch that forces a variant, the user's file of constants, and make tune's fit."""

import json
import random
import sys

import pytest
from conftest import ROOT, run_command, succeeded
from harness_runs import results_of

sys.path.insert(0, str(ROOT / "tools"))
from tune.__main__ import save
from tune.fit import fit, loss
from tune.measure import Sample

# Stands in for a program on a GPU, where a.slow takes twice as long as its estimate says and a.quick half.
FAKE_PROGRAM = """
import json, os, sys
if "--list" in sys.argv:
    sys.exit(print("GEMM (gemm/): a product"))
name = os.environ["CUDA_LADDER_VARIANT"] or "a.slow"
value, truth = {"a.slow": (1, 2), "a.quick": (2, 1)}[name]
print("kernel,dims,steps,status,median_us,device,precision,note")
for size, shape in enumerate(sys.argv[sys.argv.index("--size") + 1].split(","), 1):
    print(f"GEMM,{shape},,unchecked,{truth * size},Some GPU,float,")
    choice = dict(offered=["a.slow", "a.quick"], chosen=name, estimate_us=value * size)
    with open(os.environ["CUDA_LADDER_CHOICES"], "a") as log:
        print(json.dumps(choice | {"constants": {name + "_us": [value, size]}}), file=log)
"""


def tuned_gemm(program, size=40, status=0, **env):
    (row,) = results_of(program, "gemm", "--size", size, "--rung", 9, "--once", status=status, env=env)
    return row


def test_a_forced_variant_runs_or_says_why_not(program, tmp_path):
    log = tmp_path / "choices"
    assert (
        tuned_gemm(program, CUDA_LADDER_VARIANT="gemm.fma_large", CUDA_LADDER_CHOICES=log)["status"] == "pass"
    )
    choice = json.loads(log.read_text())
    assert choice["chosen"] == "gemm.fma_large"
    assert choice["constants"]["gemm.fma_large.start_us"][1] == pytest.approx(1, rel=1e-3)

    too_shallow = tuned_gemm(program, 8, CUDA_LADDER_VARIANT="gemm.f16_large")
    assert too_shallow["status"] == "skipped" and "gemm.f16_large" in too_shallow["note"]
    assert "gemm.fma_small" in tuned_gemm(program, status=1, CUDA_LADDER_VARIANT="gem.fma")["note"]


def test_the_users_constants_steer_the_choice(program, tmp_path):
    device = tuned_gemm(program)["device"]
    path = tmp_path / "cuda-ladder" / f"{device}, float.txt"
    path.parent.mkdir()
    shapes = {"large", "small", "slim", "tiny", "tall", "low", "wide"}
    for quick in ("large", "small"):
        slowed = "".join(f"\r\n gemm.fma_{slow}.start_us\t1e6 # slow" for slow in shapes - {quick})
        path.write_bytes(f"# mine\r\n\r\nof.another.version 1{slowed}".encode())
        tuned_gemm(program, 8, XDG_CACHE_HOME=tmp_path, CUDA_LADDER_CHOICES=tmp_path / quick)
        assert json.loads((tmp_path / quick).read_text())["chosen"] == f"gemm.fma_{quick}"


@pytest.mark.parametrize("value", ["", "fast", "-1", "1 2", "nan", "1,5"])
def test_a_bad_constant_is_named(program, tmp_path, value):
    (tmp_path / "mine").write_text(f"gemm.part_share {value}\n")
    note = tuned_gemm(program, status=1, CUDA_LADDER_TUNING=tmp_path / "mine")["note"]
    assert "mine: gemm.part_share" in note


@pytest.mark.parametrize("seed", range(5))
def test_the_fit_finds_another_gpus_constants(seed):
    draw = random.Random(seed)
    old = {f"{variant}.{cost}_us": draw.uniform(0.5, 5) for variant in "ab" for cost in ("start", "step")}
    truth = {name: value * draw.uniform(2, 20) for name, value in old.items()}
    samples = []
    for variant in "ab":
        for steps in (1, 2, 5, 10, 50, 200):
            slopes = {f"{variant}.start_us": 1, f"{variant}.step_us": steps}
            measured, estimate = (sum(table[n] * s for n, s in slopes.items()) for table in (truth, old))
            samples.append(Sample(str(steps), variant, [], measured, estimate, old, slopes, ""))
    constants, estimates = fit(samples)
    assert constants == pytest.approx(truth, rel=0.1)
    assert loss(samples, estimates) < 0.01


def test_the_tool_measures_fits_and_writes_where_programs_read(tmp_path):
    env = {"PYTHONPATH": ROOT / "tools", "XDG_CACHE_HOME": tmp_path, "CUDA_LADDER_TUNING": None}
    command = [sys.executable, "-m", "tune", sys.executable, "-c", FAKE_PROGRAM]
    assert "lost 100.0%" in succeeded(run_command(*command, cwd=tmp_path, env=env)).stdout
    lines = (tmp_path / "cuda-ladder/Some GPU, float.txt").read_text().splitlines()
    constants = {name: float(value) for name, value in map(str.split, lines[1:])}
    assert constants == pytest.approx({"a.slow_us": 2, "a.quick_us": 1}, rel=0.02)


def test_saving_keeps_other_families(tmp_path):
    (tmp_path / "mine").write_text("# mine\nstencil.x 3\ngemm.y 1\n")
    save(tmp_path / "mine", {"gemm.y": 2})
    assert (tmp_path / "mine").read_text() == "# mine\nstencil.x 3\ngemm.y 2\n"
