"""Which metric groups to collect on a GPU."""

from collections.abc import Collection, Iterable

from kernelfoundry_gui.hardware.families import HPG
from kernelfoundry_gui.hardware.platforms import PLATFORMS, Platform

DEFAULT_GROUP = "ComputeBasic"
GROUP_WITHOUT_STALL_SAMPLING = HPG.groups["basic"]
"""Only the GPUs that cannot sample stalls lead with this group."""

# Some steppings have a group's counters under another name.
_OTHER_NAMES = {"VectorEngine138": "Ext1000", "Ext1005": "VectorEngine39"}

GroupSet = tuple[str, ...]


def usual_groups(platform: Platform) -> GroupSet:
    """Return the groups that the charts need, the most useful first."""
    by_need = {**platform.family.groups, **platform.groups}
    return tuple(dict.fromkeys(" ".join(by_need.values()).split()))


def group_sets(platforms: Iterable[Platform] = PLATFORMS.values()) -> list[GroupSet]:
    """Return each set of groups that these platforms may have. The first wins where several fit as well."""
    # Xe-HPG also lists the others' first group, but without slot counts.
    sets = [usual_groups(one) for one in sorted(platforms, key=lambda one: one.family is not HPG)]
    spellings = ((one, tuple(_OTHER_NAMES.get(group, group) for group in one)) for one in sets)
    return list(dict.fromkeys(spelling for pair in spellings for spelling in pair))


def choose_groups(listed: Collection[str], platform: Platform | None) -> GroupSet:
    """Return the listed groups of the set that fits best. A GPU's name alone decides only if none is listed."""
    for sets in (group_sets([platform] if platform else []), group_sets()):
        fitting = [tuple(group for group in one if group in listed) for one in sets if one[0] in listed]
        if fitting:
            return max(fitting, key=len)
    return usual_groups(platform) if platform else (DEFAULT_GROUP,)
