"""The error for an entry without a profile: what went wrong, its log, and what to do."""

from kernelfoundry_gui.model.catalog import FAILURE_REMEDIES, FAILURE_SENTENCES
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.workspace.pair import Pair

_HOW_TO_PROFILE = "Have KernelFoundry profile it with unitrace or VTune, or use `kernelfoundry-gui collect`."
_UNTIL_THEN = " Until then, the compare command gives its speed-up by wall clock."


def no_profile(pair: Pair) -> InputError:
    entry, cause = pair.item.entry, pair.why_empty or "There is no profile."
    if entry.failure:
        cause = f"{FAILURE_SENTENCES[entry.failure]}." if pair.log else cause
        remedy = FAILURE_REMEDIES[entry.failure]
    elif entry.only:
        remedy = "Give the profile of the same run too."
    else:
        remedy = _HOW_TO_PROFILE + (_UNTIL_THEN if any(run.wall_clock_ns for run in pair.runs) else "")
    return InputError(entry.label, " ".join([cause, *pair.notes]), remedy, log=pair.log)
