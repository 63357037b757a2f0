"""The tests and the benchmarks share `devtools`, and nothing else."""

import ast

import pytest

from devtools.harness import CHECKOUT


def imported_packages(package):
    """Return the top-level name of everything that the package's modules import, in functions too."""
    modules = set()
    for path in (CHECKOUT / package).rglob("*.py"):
        # The benchmarks keep another program's environment in a hidden folder.
        if any(part.startswith(".") for part in path.relative_to(CHECKOUT).parts):
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    return {module.partition(".")[0] for module in modules}


@pytest.mark.parametrize(
    ("package", "allowed"),
    [
        ("tests", {"devtools"}),
        ("benchmarks", {"devtools"}),
        ("devtools", set()),
        ("kernelfoundry_gui", set()),
    ],
)
def test_only_devtools_is_shared_and_the_product_needs_none_of_it(package, allowed):
    others = {"tests", "benchmarks", "devtools"} - {package}
    assert imported_packages(package) & others == allowed
