"""What unitrace needs of the machine, and how to supply it. Nothing here changes anything."""

import ctypes.util
import grp
import os
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from kernelfoundry_gui.collect.environment import FLAT, HIERARCHY_VARIABLE

ROOT = Path("/")

_SETTINGS = {"xe": "dev.xe.observation_paranoid", "i915": "dev.i915.perf_stream_paranoid"}
_LIBRARIES = (
    ("ze_loader", "the Level Zero loader", "libze1 libze-intel-gpu1", False),
    ("igdmd", "Intel's metrics-discovery", "intel-metrics-discovery", True),
    ("igdml", "Intel's metrics-library", "intel-metrics-library", True),
)
_TOOL_LIBRARY = "libunitrace_tool.so"


@dataclass(frozen=True)
class Requirement:
    finding: str
    cure: str | None = None
    """None if the requirement is met."""
    is_for_counters: bool = False
    is_certain: bool = False
    """True if this stops counters even where unitrace lists the GPU and its groups."""


def machine_requirements(environment: Mapping[str, str], unitrace: str | None) -> list[Requirement]:
    found = [_tool_library(Path(unitrace), environment)] if unitrace else []
    found += [*_render_nodes(), *_settings()]
    found += [_library(environment, *library) for library in _LIBRARIES]
    if (hierarchy := environment[HIERARCHY_VARIABLE]) != FLAT:
        finding = f"{HIERARCHY_VARIABLE} is {hierarchy}, and counters need each tile to be a device."
        found.append(Requirement(finding, f"export {HIERARCHY_VARIABLE}={FLAT}", True))
    return found


def _tool_library(unitrace: Path, environment: Mapping[str, str]) -> Requirement:
    home = unitrace.resolve().parent
    if _is_in([home, home.parent / "lib", *_library_path(environment)], _TOOL_LIBRARY):
        return Requirement(f"{_TOOL_LIBRARY} is there.")
    return Requirement(f"{_TOOL_LIBRARY} was not found.", f"Copy it from unitrace's build folder to {home}.")


def _driver(node: Path) -> str | None:
    link = ROOT / "sys/class/drm" / node.name / "device/driver"
    return link.resolve().name if link.exists() else None


def _nodes() -> list[Path]:
    """Return the GPUs' device files, without those that are known to be another vendor's."""
    return [node for node in sorted(ROOT.glob("dev/dri/renderD*")) if _driver(node) in (None, *_SETTINGS)]


def _render_nodes() -> Iterator[Requirement]:
    if not (nodes := _nodes()):
        yield Requirement(
            "There is no Intel GPU at /dev/dri/renderD*.",
            "Run this on the GPU's machine, with the xe or i915 driver loaded. Start a container with "
            "--device /dev/dri.",
        )
    for node in nodes:
        shown = f"/dev/dri/{node.name}"
        if os.access(node, os.R_OK | os.W_OK):
            yield Requirement(f"{shown} can be opened.")
        else:
            yield Requirement(f"You may not open {shown}.", _joining_group_of(node))


def _joining_group_of(node: Path) -> str:
    number = node.stat().st_gid
    try:
        name = grp.getgrgid(number).gr_name
    except KeyError:
        return f"Join the group with the id {number}. Start a container with --group-add {number}."
    return f'sudo usermod -aG {shlex.quote(name)} "$USER"   # then log in again'


def _settings() -> Iterator[Requirement]:
    drivers = {_driver(node) for node in _nodes()} - {None}
    values = {}
    for driver, name in _SETTINGS.items():
        path = ROOT / "proc/sys" / name.replace(".", "/")
        if (driver in drivers or not drivers) and os.access(path, os.R_OK):
            values[name] = path.read_text(encoding="utf-8").strip()
    for name, value in values.items():
        if value == "0":
            yield Requirement(f"{name} is 0.")
        else:
            # The other driver may be that of the GPU in use, and root may be exempt.
            is_certain = "0" not in values.values() and os.geteuid() != 0
            finding = f"{name} is {value}, which keeps the counters from users."
            yield Requirement(finding, f"sudo sysctl {name}=0", True, is_certain)
    if not values:
        cures = " or ".join(f"sudo sysctl {name}=0 ({driver})" for driver, name in _SETTINGS.items())
        finding = "Neither driver's setting for counters is visible here."
        yield Requirement(finding, f"On the GPU's machine, outside any container: {cures}", True)


def _library(
    environment: Mapping[str, str], name: str, title: str, packages: str, is_for_counters: bool
) -> Requirement:
    file = f"lib{name}.so.1"
    if _is_in(_library_path(environment), file) or ctypes.util.find_library(name):
        return Requirement(f"{file}, {title}, is there.")
    cure = f"sudo apt install {packages}   # as named in Intel's repository for Ubuntu"
    return Requirement(f"{file}, {title}, was not found.", cure, is_for_counters)


def _library_path(environment: Mapping[str, str]) -> list[Path]:
    return [Path(folder) for folder in environment.get("LD_LIBRARY_PATH", "").split(":") if folder]


def _is_in(folders: list[Path], file: str) -> bool:
    return any(os.access(folder / file, os.R_OK) for folder in folders)
