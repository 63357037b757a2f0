"""The `collect` command."""

import io
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from kernelfoundry_gui.cli import output
from kernelfoundry_gui.cli.command_list import COMMANDS
from kernelfoundry_gui.collect.request import CollectRequest
from kernelfoundry_gui.support.errors import CHECK_FAILED, InputError


def command(
    context: typer.Context,
    program: Annotated[
        list[str] | None, typer.Argument(metavar="-- PROGRAM [ARGUMENTS]", help="It runs once for each pass.")
    ] = None,
    folder: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to add the run to.")
    ] = Path("profile/custom"),
    check: Annotated[bool, typer.Option("--check", help="Only test what collecting needs.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the passes as a shell script.")] = False,
    unitrace: Annotated[str | None, typer.Option(metavar="PATH", help="unitrace, if not on PATH.")] = None,
    device: Annotated[
        str | None, typer.Option(metavar="N", help="Only this GPU: its number in --check, or a device id.")
    ] = None,
    passes: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="At most N for times and groups. 1 is times only.")
    ] = None,
    groups: Annotated[
        str | None, typer.Option(metavar="A,B", help="These metric groups, in place of the GPU's usual ones.")
    ] = None,
    kernels: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Counters only for kernels whose names hold one of these."),
    ] = None,
    stalls: Annotated[
        bool, typer.Option("--stalls", help="Add a pass for stalls and compiler dumps.")
    ] = False,
    dumps: Annotated[bool, typer.Option("--dumps", help="Add a pass for compiler dumps alone.")] = False,
    opencl: Annotated[bool, typer.Option("--opencl", help="For an OpenCL program. It samples.")] = False,
    sampling: Annotated[bool, typer.Option("--sampling", help="Sample, where queries fail.")] = False,
) -> None:
    request = CollectRequest(
        # The parser has seen the arguments with any password hidden, and the program needs them as they were.
        program=context.obj.arguments[-len(program) :] if program else [],
        folder=folder,
        unitrace=unitrace,
        device=device,
        groups=() if groups is None else tuple(dict.fromkeys(group.strip() for group in groups.split(","))),
        most_passes=passes,
        kernels=kernels,
        opencl=opencl,
        sampling=sampling,
        stalls=stalls,
        dumps=dumps,
    )
    if check and dry_run:
        raise InputError("--check", "it leaves no use for --dry-run", "Give only one of the two.")
    if not (check or request.program):
        remedy = "End the command with it, as in: kernelfoundry-gui collect -- python app.py"
        raise InputError("collect", "no program was given", remedy)
    if dry_run:
        _print_script(request)
    elif not sys.platform.startswith("linux"):
        raise InputError("collect", "runs on Linux only", "--dry-run prints a script for a Linux machine.")
    elif not (_print_check(request) if check else _run_passes(request)):
        raise typer.Exit(CHECK_FAILED)


def _print_script(request: CollectRequest) -> None:
    from kernelfoundry_gui.collect.script import shell_script

    # An argument that is not valid text must reach the program as the bytes that it was.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=sys.getfilesystemencoding(), errors="surrogateescape")
    output.write(shell_script(request))


def _print_check(request: CollectRequest) -> bool:
    """Print each requirement, with its cure if it is not met. Return whether counters should work."""
    from kernelfoundry_gui.collect.check import check_machine

    requirements, is_ready = check_machine(request)
    for need in requirements:
        mark = "ok" if need.cure is None else "note" if is_ready else "FAILED"
        lines = [f"{mark:<8}{need.finding}", *(f"{'':<10}{line}" for line in (need.cure or "").splitlines())]
        output.write("\n".join(map(output.one_line, lines)) + "\n")
    ready = "Ready to collect."
    if any(need.cure for need in requirements):
        ready += " unitrace answers, so the notes matter only if a pass fails."
    output.write(f"{ready if is_ready else 'Not ready to collect.'}\n")
    return is_ready


def _run_passes(request: CollectRequest) -> bool:
    """Collect a run, and print its verdict. Return whether every pass worked."""
    from kernelfoundry_gui.collect.collector import Collector

    collector = Collector(request, output.tell)
    try:
        folder = collector.run()
    except BaseException:
        if collector.kept:
            kept, window = ", ".join(collector.kept), _window_command(request.folder)
            output.tell("collect", f"Stopped. The finished passes are kept ({kept}): {window}")
        raise
    if not collector.kept:
        return False
    # The passes should not wait for these imports, nor share the machine's memory with them.
    from kernelfoundry_gui.cli.verdict import print_verdict

    print_verdict(folder.path, _other_side(request.folder), folder.previous())
    output.write(f"\nOpen the charts with: {output.one_line(_window_command(request.folder))}\n")
    return not collector.has_failed


def _other_side(folder: Path) -> Path | None:
    """Return the `reference` beside a `custom` folder, or the other way round, if it is there."""
    other = {"custom": "reference", "reference": "custom"}.get(folder.name)
    return folder.parent / other if other and (folder.parent / other).is_dir() else None


def _window_command(folder: Path) -> str:
    """Return the command that opens the folder, with its other side if it has one."""

    path = str(folder.parent if _other_side(folder) else folder)
    return shlex.join(
        ["kernelfoundry-gui", f"./{path}" if path in COMMANDS or path.startswith("-") else path]
    )
