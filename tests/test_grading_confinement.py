"""What a confined command cannot do, by each method that this machine offers."""

import os
import socket
import sys
import tempfile
from pathlib import Path

import pytest
from conftest import run_command
from grading_support import course

# isort: split
from grader import sandbox, symbols


@pytest.fixture(params=sandbox.METHODS)
def confined(request, monkeypatch):
    """confined(script) runs bash as a submission would run, in a folder that holds `open` and `private`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for file, mode in (("open", 0o644), ("private", 0o600), ("report", 0o644)):
            (folder / file).write_text(file + "\n")
            (folder / file).chmod(mode)
        (folder / "tools/cuda-13").mkdir(parents=True)
        (folder / "tools/cuda").symlink_to(folder / "tools/cuda-13")
        monkeypatch.setattr(sandbox, "ROOT", folder)  # as on Gradescope, where there are no solutions
        try:
            box = sandbox.Sandbox(request.param, 1024, [], [])
        except course.CannotGrade as error:
            pytest.skip(str(error).splitlines()[1])

        box.allow([folder / "tools", folder / "tools/cuda"])

        def run(script):
            command = box.confined(["bash", "-c", script], [folder / "open"], [folder / "report"])
            return run_command(*command, cwd=folder, env={"API_TOKEN": "secret"})

        yield run


def test_it_can_use_what_it_was_given(confined):
    assert (
        confined('read -r word <open && echo "$word" >report && read -r again <report && echo $again').stdout
        == "open\n"
    )


@pytest.mark.parametrize(
    "script",
    [
        "read -r word <private",
        "echo forged >open",
        "echo forged >new",
        "exec chmod 777 open",
        "exec rm -f open",
        f"kill -0 {os.getpid()}",
        f"read -r word </proc/{os.getpid()}/environ",
        "(:)",  # a new process
        '[ "$API_TOKEN" ]',
    ],
    ids=lambda script: script.replace(str(os.getpid()), "PID"),
)
def test_it_can_do_nothing_else(confined, script):
    assert confined(script).returncode != 0


def test_it_cannot_connect(confined):
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f": <>/dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        assert run_command("bash", "-c", script).returncode == 0
        assert confined(script).returncode != 0


def test_where_nothing_confines_it_grades_only_if_told_to(monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    with pytest.raises(course.CannotGrade, match="CONFINE=no"):
        sandbox.Sandbox("", 1024, [], [])
    assert sandbox.Sandbox("no", 1024, [], []).method == "none"


def test_a_class_inside_a_readable_folder_stays_hidden(tmp_path):
    for name in ("lib", "src/class", "src/other"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "src/class")
    assert set(sandbox.without(tmp_path, [tmp_path / "src/class"])) == {
        tmp_path / "lib",
        tmp_path / "src/other",
    }


def test_ordinary_calls_are_allowed_and_definitions_are_renamed():
    ordinary = ["printf", "fwrite", "__printf_chk", "rand", "exit", "_ZNSo5writeEPKcl", "cudaMemsetAsync"]
    listing = "".join(f"{name} U\n" for name in ordinary) + "cudaEventRecord T 0 1f\n"
    assert symbols.renamings(listing) == {"cudaEventRecord": "submitted.cudaEventRecord"}
    for name in ("fopen64", "__open_2", "dlopen", "syscall", "pwritev2"):
        with pytest.raises(course.NoCredit, match=name):
            symbols.renamings(f"{name} U\n")
