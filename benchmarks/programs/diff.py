"""A diff of long code, and the highlighting of one side of it."""

import time

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import CppLexer

from benchmarks.programs.measure import reported
from kernelfoundry_gui.views.code import diff_block

before = [f"sum += a[{at}];" for at in range(15_000)]
after = [line.replace("a[", "b[") if at % 2 else line for at, line in enumerate(before)]
began = time.perf_counter()
highlight("\n".join(after), CppLexer(), HtmlFormatter(nowrap=True))
highlighting = time.perf_counter() - began
with reported() as figures:
    figures["highlighting"] = highlighting
    assert diff_block("\n".join(before), "\n".join(after)).count("kf-added") == len(before) // 2
