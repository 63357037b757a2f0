"""Signals, processes that are left behind, and two runs at once, with the command in a process of its own."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from devtools.harness import CHECKOUT, PATIENCE_SECONDS
from kernelfoundry_gui.collect import process
from tests.collect.bench import STEP_NS
from tests.waiting import eventually


@pytest.fixture
def start(machine, tmp_path):
    """Return a function that starts `collect` in a session of its own. Its `log` has what it has printed."""
    started = []
    (tmp_path / "tmp").mkdir()

    def run(*arguments, stdin=subprocess.DEVNULL):
        log = tmp_path / f"log-{len(started)}"
        with log.open("w") as file:
            command = subprocess.Popen(
                [sys.executable, "-m", "kernelfoundry_gui", "collect", *map(str, arguments)],
                env=os.environ | {"PYTHONPATH": str(CHECKOUT), "TMPDIR": str(tmp_path / "tmp")},
                stdin=stdin,
                stdout=file,
                stderr=file,
                start_new_session=True,
                # A test runner in the background hands Ctrl-C down as ignored.
                preexec_fn=lambda: [
                    signal.signal(one, signal.SIG_DFL) for one in (signal.SIGINT, signal.SIGHUP)
                ],
            )
        command.log = log
        started.append(command)
        return command

    yield run
    for command in started:
        if command.poll() is None:
            os.killpg(command.pid, signal.SIGTERM)
            command.wait(PATIENCE_SECONDS)


def pid_in(path):
    eventually(lambda: path.exists() and path.read_text())
    return int(path.read_text())


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("number", "send", "options"),
    [(signal.SIGINT, os.killpg, []), (signal.SIGTERM, os.kill, ["--sampling"]), (signal.SIGHUP, os.kill, [])],
)
def test_a_signal_keeps_the_finished_passes_and_leaves_no_process(
    machine, start, summary, tmp_path, number, send, options
):
    files = [tmp_path / name for name in ("worker", "launcher")]
    hanging = {"workers": [{"hang": str(files[0])}], "hang": str(files[1])}
    command = start(*options, *machine.program(during={"VectorEngineProfile": hanging}))
    pids = [pid_in(file) for file in files]
    send(command.pid, number)
    assert command.wait(PATIENCE_SECONDS) == 128 + number
    assert not any(map(is_alive, pids))
    assert "The finished passes are kept (times, ComputeBasic)" in command.log.read_text()
    (folder,) = Path("profile/custom").iterdir()
    assert {path.name for path in folder.iterdir()} == {"times", "ComputeBasic", "devices.txt", "run.jsonl"}
    assert not list((tmp_path / "tmp").glob("kernelfoundry-*"))
    (run,) = summary()["runs"]
    assert (run["time_ns"], run["kernels"][0]["memory"]["DRAM"]["read_bytes"]) == (STEP_NS, 4_000_000)


def test_a_daemon_that_the_program_left_is_stopped(machine, cli, monkeypatch, tmp_path):
    for name in ("IDLE_SECONDS", "GRACE_SECONDS"):
        monkeypatch.setattr(process, name, 0.3)
    daemon = tmp_path / "daemon"
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        result = cli("collect", "--passes", 1, *machine.program(daemon=str(daemon), wait_for=str(daemon)))
        assert bystander.poll() is None
        bystander.communicate(b"\n", PATIENCE_SECONDS)
    assert (result.code, is_alive(pid_in(daemon))) == (0, False)
    assert "warning: Stopped what the program left idle" in result.err


def test_two_at_once_take_turns_and_stay_two_runs(machine, start, summary, tmp_path):
    gate = tmp_path / "gate"
    waiting = {"ComputeBasic": {"wait_for": str(gate)}}
    first = start("--passes", 2, *machine.program([["gemm", 300_000]], during=waiting))
    eventually(lambda: len(machine.passes) == 2)
    # A pass that is running is not read.
    assert summary()["runs"][0]["kernels"][0]["memory"]["DRAM"]["read_bytes"] is None
    second = start("--passes", 2, *machine.program([["gemm", 100_000]]))
    eventually(lambda: "Another collect is using the GPU" in second.log.read_text())
    gate.touch()
    assert [one.wait(PATIENCE_SECONDS) for one in (first, second)] == [0, 0]
    assert machine.passes == ["times", "ComputeBasic"] * 2
    assert "Against the previous run: 3.00× faster" in second.log.read_text()


def test_every_pass_reads_an_input_file_from_its_start(machine, start, tmp_path):
    (tmp_path / "input").write_text("64 64\n")
    with (tmp_path / "input").open() as file:
        assert start("--passes", 2, *machine.program(reads=True), stdin=file).wait(PATIENCE_SECONDS) == 0
    assert [run["input"] for run in machine.seen] == ["64 64\n"] * 2
