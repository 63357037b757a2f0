"""What every case works with: a folder of inputs, the peer's environment, processes and a report."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from devtools.harness import CHECKOUT, App
from devtools.samples import inputs

# Its `ui` extra lacks omegaconf, which the viewer imports. Torch is not needed.
_PEER_PACKAGES = ("kernelfoundry[ui]==0.5.0", "omegaconf")
_LONGEST_STEP_SECONDS = 1800


class Bench:
    def __init__(self, work, runs):
        self.work, self.runs = work, runs
        self.missed = []

    @cached_property
    def peer_python(self):
        return self.python_with("peer", _PEER_PACKAGES)

    def python_with(self, name, packages):
        """The Python of an environment of its own, in which the packages are installed the first time."""

        def install(folder):
            venv.create(folder, with_pip=True)
            pip = [folder / "bin" / "python", "-m", "pip", "install", "--quiet", *packages]
            subprocess.run(pip, check=True, stdout=sys.stderr, timeout=_LONGEST_STEP_SECONDS)

        return self.made(name, install) / "bin" / "python"

    def made(self, name, make):
        """A folder that `make` fills the first time."""
        folder, done = self.work / name, self.work / f"{name}.done"
        if not (done.exists() and folder.exists()):
            print(f"Making {name}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            make(folder)
            done.touch()
        return folder

    def database(self, name, rows):
        """A folder with `runs/kernels.sqlite3`, which both viewers open. The peer makes its tables."""

        def make(folder):
            command = [self.peer_python, "-m", "benchmarks.programs.peer_viewer", "--only-tables"]
            subprocess.run(
                command,
                cwd=folder,
                env={"PYTHONPATH": str(CHECKOUT)},
                check=True,
                timeout=_LONGEST_STEP_SECONDS,
            )
            inputs.add_rows(folder / "runs" / "kernels.sqlite3", rows())

        return self.made(name, make)

    def metrics(self, name, launches, **options):
        return self.made(name, lambda folder: inputs.write_metrics(folder, launches, **options))

    def command(self, *arguments, python=sys.executable):
        """The seconds that `python -m ARGUMENTS` takes from start to end, and what it prints."""
        began = time.perf_counter()
        done = subprocess.run(
            [python, "-m", *map(str, arguments)],
            cwd=CHECKOUT,
            capture_output=True,
            encoding="utf-8",
            check=False,
            timeout=_LONGEST_STEP_SECONDS,
        )
        if done.returncode:
            raise RuntimeError(f"{arguments} ended with {done.returncode}:\n{done.stderr}")
        return time.perf_counter() - began, done.stdout

    def program(self, name, *arguments, python=sys.executable):
        """What one of `benchmarks.programs` prints."""
        _, printed = self.command(f"benchmarks.programs.{name}", *arguments, python=python)
        return json.loads(printed.splitlines()[-1])

    def ours(self, *sources, cwd=None):
        return self.server("kernelfoundry_gui", *sources, "--port", "0", "--no-browser", cwd=cwd)

    def peer(self, cwd):
        return self.server("benchmarks.programs.peer_viewer", cwd=cwd, python=self.peer_python)

    @contextmanager
    def server(self, *arguments, **options):
        environment = {"PYTHONPATH": CHECKOUT, "PYTHONUNBUFFERED": 1}
        with tempfile.TemporaryDirectory() as folder:
            app = App(["-m", *arguments], Path(folder), env=environment, **options)
            try:
                if app.url is None:
                    raise RuntimeError(f"{arguments[0]} did not start:\n{app.output}")
                app.url = f"http://127.0.0.1:{app.port}"
                app.await_listening()
                yield app
            finally:
                app.process.kill()
                app.wait()

    def in_turns(self, runs=None, **jobs):
        """By job, the median of each figure that it returns. Other load falls on all jobs alike."""
        results = {name: [] for name in jobs}
        for _ in range(runs or self.runs):
            for name, job in jobs.items():
                results[name].append(job())
        return {name: medians(figures) for name, figures in results.items()}

    def show(self, label, value, unit, at_least=None, at_most=None):
        verdict = ""
        if (target := at_least or at_most) is not None:
            met = value >= at_least if at_least else value <= at_most
            verdict = f"{'met' if met else 'MISSED'}: at {'least' if at_least else 'most'} {target:g}"
            self.missed += [] if met else [label]
        digits = 2 if unit in ("s", "×") else 0
        print(f"  {label:<62}{value:>10,.{digits}f} {unit:<3} {verdict}".rstrip(), flush=True)


def medians(figures):
    return {key: statistics.median(each[key] for each in figures) for key in figures[0]}
