"""The diff of two attempts' code."""

import difflib
import random
import re

import pytest

from kernelfoundry_gui.views.code import diff_block
from kernelfoundry_gui.views.line_diff import MOST_LINES, unified_lines


def patched(before, diff):
    """Apply a unified diff as `patch` would, checking its line numbers and its context."""
    result, at = [], 0
    for line in diff:
        if found := re.fullmatch(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", line):
            start = int(found[1]) - (found[2] != "0")
            result += before[at:start]
            at = start
            assert len(result) == int(found[3]) - (found[4] != "0")
            continue
        if line[0] != "+":
            assert before[at] == line[1:]
            at += 1
        result += [line[1:]] * (line[0] != "-")
    return result + before[at:]


@pytest.mark.parametrize("seed", range(40))
def test_the_diff_turns_one_text_into_the_other_in_no_more_lines_than_difflib(seed):
    rng = random.Random(seed)
    before = [f"x{rng.randrange(rng.choice([3, 99]))}" for _ in range(rng.randrange(60))]
    after = [new for old in before for new in rng.choices([[old], [], ["y"], [old, "}"]], [12, 1, 1, 1])[0]]
    diff = list(unified_lines(before, after))
    assert patched(before, diff) == after
    theirs = list(difflib.unified_diff(before, after, lineterm=""))[2:]
    assert sum(line[0] in "+-" for line in diff) <= sum(line[0] in "+-" for line in theirs)


def test_every_second_line_of_15000():
    before = [f"a{at};" for at in range(15_000)]
    after = [f"b{at};" if at % 2 else line for at, line in enumerate(before)]
    shown = diff_block("\n".join(before), "\n".join(after))
    assert shown.count("kf-added") == shown.count("kf-removed") == 7500


def test_a_change_at_the_end_of_a_long_text_is_shown_as_text():
    same = "float filler = 0;\n" * 100_000
    shown = diff_block(same + "old", same + "<b>new")
    assert "@@ -99998,4 +99998,4 @@" in shown and "+&lt;b&gt;new" in shown


def test_only_equal_texts_are_called_equal():
    assert "No line differs" in diff_block("a\nb\n", "a\nb\n")
    assert "Only the ends of lines differ" in diff_block("a\nb\n", "a\r\nb")
    assert "+a" in diff_block("a\n", "a\na\n")


def test_both_limits_are_named():
    middle = "same\n" * MOST_LINES
    assert "from line 2 to line 30,003" in diff_block(f"top\na\n{middle}a\nend", f"top\nb\n{middle}b\nend")
    assert "more characters are not shown" in diff_block("a" * 400_000, "b" * 400_000)
