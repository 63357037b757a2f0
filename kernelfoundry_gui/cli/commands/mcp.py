"""The `mcp` command."""

import gc
import importlib.util
import os
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from kernelfoundry_gui.cli.signals import ending_at_once_on_signals
from kernelfoundry_gui.support.errors import InputError

_FOLDERS = "What may be read; by default the working directory. A relative path starts from the first."


def command(
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[FOLDER...]", help=_FOLDERS, exists=True, file_okay=False)
    ] = None,
) -> None:
    if importlib.util.find_spec("mcp") is None:
        remedy = 'Run `pip install ".[mcp]"` in the checkout of kernelfoundry-gui.'
        raise InputError("mcp", "needs the optional `mcp` extra", remedy)
    from kernelfoundry_gui.mcp.server import ProfileServer
    from kernelfoundry_gui.mcp.workspaces import Workspaces

    resolved = [folder.resolve() for folder in folders or [Path.cwd()]]
    os.chdir(resolved[0])
    # The modules stay to the end, so the collection after each closed profile need not search them.
    gc.freeze()
    with ending_at_once_on_signals(), closing(Workspaces()) as workspaces:
        ProfileServer(resolved, workspaces).run()
