"""Runs lessons 00 and 01 on the GPUs that stubs/fake_cudart.cpp describes."""

from conftest import run_command


def run_on_fake_gpu(build, lesson="00_deviceQuery", visible=None, **settings):
    program = build(lesson, BACKEND="cuda", ARCH="sm_80", EXTRA_SOURCES="tests/stubs/fake_cudart.cpp")
    env = {f"FAKE_{name.upper()}": value for name, value in settings.items()}
    return run_command(program, env={**env, "CUDA_VISIBLE_DEVICES": visible})
