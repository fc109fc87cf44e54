"""The CPU emulator, through the small CUDA programs in tests/emulator/."""

import pytest
from conftest import ROOT, run_command, run_make, succeeded

PROGRAMS = ROOT / "tests" / "emulator"


def line_of(file, comment):
    """The file:line of the one line in tests/emulator/ that ends in this comment."""
    lines = (PROGRAMS / file).read_text().splitlines()
    (number,) = [n for n, line in enumerate(lines, 1) if line.endswith(f"// {comment}")]
    return f"{file}:{number}"


@pytest.fixture(scope="module")
def emulate(build):
    def run_program(name, *arguments, env=None, **variables):
        program = build(BACKEND="cpu", SOURCE=PROGRAMS / f"{name}.cu", **variables)
        return run_command(program, *arguments, env=env, timeout=60)

    return run_program


def test_every_form_of_launch_and_shared_array_runs_and_strings_stay(emulate):
    assert succeeded(emulate("syntax")).stdout == "add<<<1, 1>>>(out); __shared__ int a;\n"


@pytest.mark.parametrize("cpu_threads", [1, 3])
def test_barriers_shuffles_votes_and_atomics_match_plain_loops(emulate, cpu_threads):
    assert succeeded(emulate("threads", env={"OMP_NUM_THREADS": cpu_threads})).stdout == "all as expected\n"


@pytest.mark.gpu
def test_a_gpu_matches_the_same_loops(build):
    assert succeeded(run_command(build(SOURCE=PROGRAMS / "threads.cu"))).stdout == "all as expected\n"


@pytest.mark.parametrize(
    "case", ["graph", "rows", "fresh_memory", "opt_in", "recovery", "at_the_limits", "offset_pointers"]
)
def test_right_uses_leave_no_error(emulate, case):
    assert succeeded(emulate("runtime", case)).stdout == "cudaSuccess: no error\n"


def test_device_printf(emulate):
    assert emulate("runtime", "printf").stdout.startswith("thread 0\nthread 1\n")


def at(comment):
    return line_of("runtime.cu", comment)


MISUSES = {
    "big_block": ("InvalidConfiguration", "nothing, launched at", "(33,32,1)", "1024"),
    "deep_block": ("InvalidConfiguration", "(1,1,65)", "64 in z"),
    "empty_grid": ("InvalidConfiguration", "grid of (0,1,1)"),
    "tall_grid": ("InvalidConfiguration", "(1,65536,1)", "65535"),
    "bounds": ("InvalidValue", "129 threads", "__launch_bounds__(128)"),
    "much_dynamic": ("InvalidValue", "49153", "cudaFuncSetAttribute"),
    "much_static": ("InvalidValue", "`tile`", "49156"),
    "much_together": ("InvalidValue", "32768", "20000"),
    "other_opted_in": ("InvalidValue", "also_nothing", "49152"),
    "opt_in_too_much": ("InvalidValue", "65537"),
    "past_static": ("IllegalAddress", "past the 128 bytes of `tile`"),
    "past_dynamic": ("IllegalAddress", "past the 32 bytes of `extern __shared__`"),
    "misaligned_load": ("MisalignedAddress", at("misaligned"), "float4", "8 bytes past a multiple of 16"),
    "misaligned_store": ("MisalignedAddress", at("misaligned"), "Pack", "4 bytes past a multiple of 16"),
    "lanes_leave": ("LaunchFailure", at("never complete"), "40 of 64", "thread (40,0,0)"),
    "warp_leaves": ("LaunchFailure", at("never complete"), "32 of 64"),
    "two_barriers": ("LaunchFailure", at("first barrier"), at("second barrier")),
    "half_shuffle": ("LaunchFailure", at("lonely shuffle"), "0xffffffff"),
    "not_in_mask": ("LaunchFailure", at("lonely shuffle"), "own lane, 8"),
    "host_pointer": ("IllegalAddress", "argument 2 holds a host pointer"),
    "host_pointer_in_struct": ("IllegalAddress", "argument 1 holds a host pointer"),
    "freed_pointer": ("IllegalAddress", "argument 1", "freed"),
    "swapped_copy": ("InvalidValue", "cudaMemcpyHostToDevice", "swapped"),
    "long_copy": ("InvalidValue", "source", "256 bytes at offset 4"),
    "long_memset": ("InvalidValue", "257 bytes"),
    "host_memset": ("InvalidValue", "host memory"),
    "double_free": ("InvalidValue", "already freed"),
    "huge_malloc": ("MemoryAllocation", "bytes asked for"),
}


@pytest.mark.parametrize("case", MISUSES)
def test_misuse_gives_an_error_that_explains_itself(emulate, case):
    error, *phrases = MISUSES[case]
    output = succeeded(emulate("runtime", case)).stdout
    assert output.startswith(f"cudaError{error}: ")
    assert [phrase for phrase in phrases if phrase not in output] == []


def test_sanitizers_accept_fibres(emulate):
    for command in [("threads",), ("runtime", "recovery"), ("runtime", "graph")]:
        assert succeeded(emulate(*command, SANITIZE=1)).stderr == ""


@pytest.mark.parametrize("case", ["past_static", "past_dynamic", "past_global"])
def test_address_sanitizer_sees_overflows(emulate, case):
    result = emulate("runtime", case, SANITIZE=1)
    assert result.returncode != 0
    assert "AddressSanitizer" in result.stderr
    assert "runtime.cu:" in result.stderr


def test_compiler_messages_keep_file_and_line(tmp_path):
    text = (PROGRAMS / "syntax.cu").read_text().replace('"expect.h"', f'"{PROGRAMS}/expect.h"')
    source = tmp_path / "typo.cu"
    source.write_text(text + "int last = undeclared;\n")
    result = run_make(BACKEND="cpu", SOURCE=source, PROGRAM=tmp_path / "run")
    assert result.returncode != 0
    assert f"typo.cu:{len(text.splitlines()) + 1}:" in result.stderr
