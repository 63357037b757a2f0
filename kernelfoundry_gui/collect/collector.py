"""Runs the passes of a request, and keeps those that measured something."""

import os
import re
import shutil
import stat
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from kernelfoundry_gui.collect.environment import launched_copies, program_environment
from kernelfoundry_gui.collect.failures import NO_DUMPS, PassFailure, diagnose, ending_words
from kernelfoundry_gui.collect.folder import DUMP_FOLDER, RunFolder, start_run
from kernelfoundry_gui.collect.gpus import choose_gpus, describe, device_description
from kernelfoundry_gui.collect.process import Ending, run_command
from kernelfoundry_gui.collect.request import CollectRequest
from kernelfoundry_gui.collect.requirements import machine_requirements
from kernelfoundry_gui.collect.rows import has_dumps, has_rows
from kernelfoundry_gui.collect.turns import taking_turn
from kernelfoundry_gui.collect.unitrace import find_unitrace
from kernelfoundry_gui.model.passes import DUMPS, Pass
from kernelfoundry_gui.model.run_log import PassOutcome
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.units import listed

_KILLED_BY_SIGNAL = 128
_STDIN = 0


Tell = Callable[..., None]
"""Takes a message's kind, and then its lines. They are whole lines, since the program writes to the same terminal."""


class Collector:
    """One run of `collect`. It says how far it got, however `run` ends."""

    def __init__(self, request: CollectRequest, tell: Tell) -> None:
        """Plan the passes. Whatever can be refused is refused here, before anything is written or run."""
        self.request, self._tell = request, tell
        self.kept: tuple[str, ...] = ()
        self.has_failed = False
        environment = program_environment()
        if (copies := launched_copies(environment)) > 1:
            cause = f"was started {copies} times by a launcher, and each would be a run"
            remedy = "Put the launcher after it, as in: kernelfoundry-gui collect -- mpirun -n 2 ./app"
            raise InputError("collect", cause, remedy)
        self.unitrace = find_unitrace(request.unitrace, environment)
        _require_program(request.command[0], environment)
        self.choice = choice = choose_gpus(self.unitrace, request.device)
        self.passes = request.passes(choice.groups, choice.can_sample_stalls)
        self.unitrace.require_options(self.passes)
        if choice.gpus:
            tell("collect", f"Using {listed([describe(gpu) for gpu in choice.gpus], 4)}.")
        if choice.note:
            tell("warning", choice.note)
        if request.stalls and not choice.can_sample_stalls:
            tell("warning", "This GPU cannot sample stalls, so that pass only dumps the kernels.")

    def run(self) -> RunFolder:
        on_waiting = partial(
            self._tell, "collect", "Another collect is using the GPU. Waiting for it to end."
        )
        with taking_turn([gpu.address for gpu in self.choice.gpus], on_waiting):
            names = [one.name for one in self.passes]
            devices = device_description(self.choice.device_list.stdout)
            folder = start_run(self.request.folder, names, self.request.kernels, devices)
            began = time.monotonic()
            for done, one in enumerate(self.passes):
                left = (time.monotonic() - began) / max(done, 1) * (len(self.passes) - done)
                self._tell("collect", f"Pass {done + 1} of {len(self.passes)}: {one.name}{_time_left(left)}")
                with _rewinding_input():
                    failure = self._run_pass(one, folder)
                if failure:
                    self.has_failed = True
                    self._tell_failure(one, failure)
                    if not self._is_worth_going_on(failure):
                        break
        return folder

    def _is_worth_going_on(self, failure: PassFailure) -> bool:
        """Return whether the next pass may work. Most failures would only come again, after as long a wait."""
        counters_have_worked = any(one.has_counters and one.name in self.kept for one in self.passes)
        return bool(self.kept) and (
            failure.is_of_group or (counters_have_worked and failure.may_be_the_machine)
        )

    def _run_pass(self, one: Pass, folder: RunFolder) -> PassFailure | None:
        with folder.staging() as link:
            if one.dumps:
                Path(link, DUMP_FOLDER).mkdir()
            variables = {**self.choice.variables, **one.variables(f"{link}/{DUMP_FOLDER}")}
            command = [self.unitrace.path, *one.arguments(link), *self.request.command]
            ending = run_command(command, {**self.unitrace.environment, **variables}, self._tell_of_workers)
            is_dumped = one.dumps and has_dumps(folder.unfinished)
            is_measured = is_dumped if one.name == DUMPS else has_rows(one, folder.unfinished)
            code = ending.exit_code if ending.exit_code >= 0 else _KILLED_BY_SIGNAL - ending.exit_code
            folder.record(PassOutcome(one.name, code, is_measured or is_dumped))
            self.kept += (one.name,) * (is_measured or is_dumped)
        self._warn(one, ending, is_measured, is_dumped)
        if is_measured:
            return None
        answers = (self.choice.device_list, self.choice.metric_list)[: 1 + one.has_counters]
        listings = "".join(answer.stdout + answer.stderr for answer in answers)
        return diagnose(one, ending.exit_code, ending.messages, listings, self.request.kernels)

    def _tell_of_workers(self, names: Sequence[str]) -> None:
        self._tell("collect", f"The program has ended. Waiting for what it left at work: {listed(names)}.")

    def _warn(self, one: Pass, ending: Ending, is_measured: bool, is_dumped: bool) -> None:
        if ending.stopped:
            self._tell("warning", f"Stopped what the program left idle: {listed(ending.stopped)}.")
        if not is_measured:
            return
        if ending.exit_code:
            self.has_failed = True
            self._tell("warning", f"The program {ending_words(ending.exit_code)}. What it measured is kept.")
        if one.dumps and not is_dumped:
            self._tell("warning", f"{NO_DUMPS.cause.capitalize()}. {NO_DUMPS.remedy}")
        if any("Metric samples dropped" in message for message in ending.messages):
            self._tell(
                "warning", f"Samples were dropped in {one.name}, so some launches' counts are too low."
            )

    def _tell_failure(self, one: Pass, failure: PassFailure) -> None:
        lines = [f"The pass “{one.name}” measured nothing: {failure.cause}.", failure.remedy]
        if failure.may_be_the_machine:
            for need in machine_requirements(self.unitrace.environment, self.unitrace.path):
                # A pass that was kept has shown that the GPU can be used.
                if need.cure and (not self.kept or (need.is_for_counters and one.has_counters)):
                    lines += [need.finding, *f"  {need.cure}".splitlines()]
        self._tell("failed", *filter(None, lines))


def _require_program(name: str, environment: Mapping[str, str]) -> None:
    """Refuse a program that is not there, which unitrace's sampling would pass over with exit code 0."""
    if shutil.which(name, path=environment.get("PATH")):
        return
    if shutil.which(f"./{name}"):
        raise InputError(name, "is not on PATH", f"For the program in this folder, write ./{name}.")
    if os.path.isfile(name):  # noqa: PTH113 (Path.is_file can raise)
        raise InputError(name, "is not executable", f"Name its interpreter too, as in: python {name}")
    remedy = "No shell reads the command: give the program and each argument as a word of its own."
    raise InputError(name, "no such program", remedy if re.search(r"[\s=]", name) else "")


@contextmanager
def _rewinding_input() -> Iterator[None]:
    """Give the next pass the same standard input, where that is a file."""
    position = None
    with suppress(OSError):
        if stat.S_ISREG(os.fstat(_STDIN).st_mode):
            position = os.lseek(_STDIN, 0, os.SEEK_CUR)
    yield
    if position is not None:
        os.lseek(_STDIN, position, os.SEEK_SET)


def _time_left(seconds: float) -> str:
    return f" (about {round(seconds / 60):,} min left)" if seconds >= 60 else ""
