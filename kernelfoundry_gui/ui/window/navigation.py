"""Moving from one state to the next, with the devices that were chosen for each profile."""

from typing import Any

from kernelfoundry_gui.ui.window.state import State
from kernelfoundry_gui.workspace.selection import NO_REFERENCE, PREVIOUS_RUN
from kernelfoundry_gui.workspace.workspace import Workspace


def moved(workspace: Workspace, state: State, changes: dict[str, Any]) -> State:
    """Return the state after the user's changes. A newly picked profile brings its last device along."""
    new = state.after(**changes)
    if changes.keys() & {"device", "reference_device"}:
        remember_devices(workspace, state, new)
    return with_last_devices(workspace, new)


def with_last_devices(workspace: Workspace, state: State) -> State:
    """Return the state with the device that was last chosen for each side for which it has none."""
    recall, reference = workspace.device_memory.recall, _reference_of(workspace, state)
    if not (state.device or state.last_device):
        state = state.changed(last_device=recall(state.item))
    if reference and not (state.reference_device or state.reference_last_device):
        state = state.changed(reference_last_device=recall(*reference))
    return state


def remember_devices(workspace: Workspace, old: State, new: State) -> None:
    """Store the choices of device in which two states of one comparison differ, or forget them."""
    if (old.item, old.reference, old.arch) != (new.item, new.reference, new.arch):
        return
    if (device := new.device or new.last_device) != (old.device or old.last_device):
        workspace.device_memory.remember(new.item, device)
    device, reference = new.reference_device or new.reference_last_device, _reference_of(workspace, new)
    if reference and device != (old.reference_device or old.reference_last_device):
        workspace.device_memory.remember(reference[0], device, reference[1])


def _reference_of(workspace: Workspace, state: State) -> tuple[str, bool] | None:
    """Return the item that holds the reference, and whether it holds it as its stored one."""
    other = state.reference or workspace.reference
    if other in (NO_REFERENCE, PREVIOUS_RUN, state.item):
        return None
    return (other, False) if other else (state.item, True)
