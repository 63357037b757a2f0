"""Source code and diffs as escaped HTML."""

import html

from markupsafe import Markup

from kernelfoundry_gui.views import line_diff

_LEXERS = {"sycl": "cpp", "opencl": "c", "ocl": "c", "cuda": "cuda", "triton": "python", "python": "python"}
_LEXERS |= {"pytorch": "python", "cpp": "cpp", "c++": "cpp"}
_LONGEST_HIGHLIGHTED = 100_000
_LONGEST_SHOWN = 500_000
_DIFF_CLASSES = {"+": "kf-added", "-": "kf-removed", "@": "kf-hunk"}


def _block(content: Markup) -> Markup:
    return Markup('<pre class="kf-code" tabindex="0">{}</pre>').format(content)


def code_block(code: str | None, language: str | None) -> Markup | None:
    if not code:
        return None
    code = "".join(_shown(code))
    lexer = _LEXERS.get((language or "").lower())
    if lexer is None or len(code) > _LONGEST_HIGHLIGHTED:
        return _block(Markup.escape(code))
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name

    return _block(Markup(highlight(code, get_lexer_by_name(lexer), HtmlFormatter(nowrap=True))))


def diff_block(before: str | None, after: str | None) -> Markup:
    if not (before and after):
        return _note("The code of one of the two was not stored.")
    old, new = before.splitlines(), after.splitlines()
    stretch = line_diff.differing_stretch(old, new)
    if not stretch:
        return _note("No line differs." if before == after else "Only the ends of lines differ.")
    if len(stretch) > line_diff.MOST_LINES:
        return _note(
            f"The code differs from line {stretch[0]:,} to line {stretch[-1]:,}. "
            f"That is more than {line_diff.MOST_LINES:,} lines, the limit for a diff."
        )
    text, unshown = _shown("\n".join(line_diff.unified_lines(old, new)))
    return _block(Markup("".join(map(_diff_line, text.splitlines())) + unshown))


def _diff_line(line: str) -> str:
    kind, text = _DIFF_CLASSES.get(line[0]), html.escape(line)
    return f'<span class="{kind}">{text}</span>' if kind else f"{text}\n"


def _shown(text: str) -> tuple[str, str]:
    """Return as much of the text as a page takes, and a line that counts the rest."""
    rest = len(text) - _LONGEST_SHOWN
    return text[:_LONGEST_SHOWN], f"\n[{rest:,} more characters are not shown]" if rest > 0 else ""


def _note(text: str) -> Markup:
    return Markup('<p class="kf-muted">{}</p>').format(text)
