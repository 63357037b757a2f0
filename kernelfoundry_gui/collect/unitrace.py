"""Finding unitrace, and asking it about itself and the GPUs."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kernelfoundry_gui.model.passes import FILTER_OPTION, OPENCL_OPTION, Pass
from kernelfoundry_gui.support.errors import InputError

HOW_TO_GET = (
    "Build it in tools/unitrace of https://github.com/intel/pti-gpu, and put it on PATH or pass --unitrace PATH. "
    "This build needs no oneAPI, and lacks only --opencl:\n"
    "  cmake -B build -DCMAKE_BUILD_TYPE=Release -DBUILD_WITH_MPI=0 -DBUILD_WITH_XPTI=0 -DBUILD_WITH_ITT=0 "
    "-DBUILD_WITH_OPENCL=0 && cmake --build build\n"
    "If the GPU is in another machine, --dry-run prints a script for it.\n"
    "A PyTorch program needs no unitrace: save a trace with torch.profiler, and open that."
)

_ANSWER_SECONDS = 120
_OPTION = re.compile(r"^\s*(--[a-z][\w-]*)", re.MULTILINE)
_GROUP = re.compile(r"^Group \d+: (\S+) \(", re.MULTILINE)
_HOW_TO_ADD = {
    OPENCL_OPTION: "Build it again with -DBUILD_WITH_OPENCL=1.",
    FILTER_OPTION: "It came in December 2025: build a newer unitrace, or leave out --kernels.",
}


Reply = subprocess.CompletedProcess[str]
"""What unitrace printed when asked something. It exits with 0 on most failures."""


def groups_in(metric_list: Reply) -> list[str]:
    return _GROUP.findall(metric_list.stdout)


@dataclass(frozen=True)
class Unitrace:
    path: str
    environment: Mapping[str, str]

    def ask(self, option: str, **variables: str) -> Reply:
        try:
            return subprocess.run(
                [self.path, option],
                env={**self.environment, **variables},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_ANSWER_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            cause = f"gave no answer to {option} in {_ANSWER_SECONDS} s"
            raise InputError(self.path, cause, "The GPU may hang: see `dmesg`.") from error
        except OSError as error:
            raise InputError(
                self.path, f"cannot be started ({error.strerror})", *HOW_TO_GET.splitlines()
            ) from error

    def metric_list(self, device: int) -> Reply:
        return self.ask("--metric-list", UNITRACE_DeviceId=str(device))

    @cached_property
    def options(self) -> frozenset[str]:
        """The options in its help. The version stays the same while they change."""
        answer = self.ask("--help")
        options = frozenset(_OPTION.findall(answer.stdout))
        if not options and answer.returncode:
            said = (answer.stderr.strip().splitlines() or [f"exit code {answer.returncode}"])[0]
            remedy = (
                "If a library is missing, set up oneAPI first, as with `source /opt/intel/oneapi/setvars.sh`."
            )
            raise InputError(self.path, f"fails even on --help ({said})", remedy)
        return options

    def require_options(self, passes: Sequence[Pass]) -> None:
        """Refuse an option that this build lacks, which it would take for the program's name."""
        for one in passes:
            for before, word in zip(("", *one.options), one.options, strict=False):
                is_option = word.startswith("--") and before != FILTER_OPTION
                if is_option and self.options and word not in self.options:
                    remedy = _HOW_TO_ADD.get(word, "Build a newer unitrace, with Level Zero.")
                    raise InputError(self.path, f"has no option {word}", remedy)


def find_unitrace(given: str | None, environment: Mapping[str, str]) -> Unitrace:
    """Return the unitrace that was named, as a program or its folder, or else the one on PATH."""
    name = os.path.expanduser(given or "unitrace")  # noqa: PTH111 (Path.expanduser can raise)
    places = [name, f"./{name}", f"{name}/unitrace", f"{name}/bin/unitrace"] if given else [name]
    for place in places:
        if found := shutil.which(place, path=environment.get("PATH")):
            return Unitrace(str(Path(found).absolute()), environment)
    raise InputError(
        name, "is not a program that can be run" if given else "is not on PATH", *HOW_TO_GET.splitlines()
    )
