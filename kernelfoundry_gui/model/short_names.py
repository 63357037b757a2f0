from collections.abc import Iterable

from kernelfoundry_gui.model.kernel import Kernel


def distinct_names(kernels: Iterable[Kernel]) -> dict[str, str]:
    return {k.full_name: k.short_name for k in kernels}
