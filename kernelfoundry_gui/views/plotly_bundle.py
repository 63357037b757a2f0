"""The installed plotly.js, cut down to the kinds of trace that we draw.

Setting up all 48 kinds would be most of the time to the first chart, and pip has no partial bundle. The full
one lists each module after those that it needs: the core with scatter, then bar, then the other kinds, and
last the entry that registers them. So the other kinds are one stretch of text, which can be left out.
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

TRACE_TYPES = ("scatter", "bar")

_ENTRY = re.compile(
    rb"var [\w$]+=(?P<wrap>[\w$]+)\(\([\w$,]+\)=>\{(?:\"use strict\";)?var [\w$]+=[\w$]+\(\);"
    rb"[\w$]+\.register\(\[(?P<first>[\w$]+)\(\)(?P<others>(?:,[\w$]+\(\))+)\]\)"
)
_ENTRY_BYTES = 200


def trimmed(script: bytes) -> bytes:
    """Cut the other trace kinds from the bundle. One laid out in an unknown way is returned whole."""
    entry = _ENTRY.search(script, max(script.rfind(b".register([") - _ENTRY_BYTES, 0))
    if not entry:
        return script
    wrap = re.escape(entry["wrap"])
    first = re.search(rb"var %b=%b\([^{}]+\{[^{}]+\}\);" % (re.escape(entry["first"]), wrap), script)
    if not first:
        return script
    kept, cut = script[: first.end()], script[first.end() : entry.start()]
    kinds = set(re.findall(rb'moduleType:"trace",name:"(\w+)"', kept))
    cut_modules = set(re.findall(rb"var ([\w$]+)=%b\(\(" % wrap, cut))
    # The text is searched backwards: a pattern that starts with fixed text is found many times faster.
    called = {name[::-1] for name in re.findall(rb"\)\(([\w$]++)(?!\.)", kept[::-1])}
    if not kinds >= set(map(str.encode, TRACE_TYPES)) or cut_modules & called:
        return script
    return kept + script[entry.start() : entry.start("others")] + script[entry.end("others") :]


def installed_plotly() -> Path:
    """Return the path of the plotly package's plotly.js, without importing plotly."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"


@cache
def plotly_script() -> bytes:
    """Return the script that the window serves and a report carries."""
    return trimmed(installed_plotly().read_bytes())
