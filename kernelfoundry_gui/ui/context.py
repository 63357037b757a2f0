"""What every page of one running app shares."""

from dataclasses import dataclass
from functools import cached_property

from kernelfoundry_gui.figures.diagram import Templates
from kernelfoundry_gui.workspace.review.reviewer import Reviewer
from kernelfoundry_gui.workspace.workspace import Workspace


@dataclass(frozen=True)
class AppContext:
    workspace: Workspace
    templates: Templates
    showing_samples: bool = False
    """No source was given, so the window says how to open one."""
    confined: bool = False
    """Only what lies within the given sources may be opened. Set off loopback and when embedded."""
    native: bool = False

    @cached_property
    def reviewer(self) -> Reviewer:
        return Reviewer(self.workspace)
