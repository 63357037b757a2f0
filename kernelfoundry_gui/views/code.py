"""Source code and diffs as escaped HTML."""

import difflib

from markupsafe import Markup

_LEXERS = {"sycl": "cpp", "opencl": "c", "ocl": "c", "cuda": "cuda", "triton": "python", "python": "python"}
_LEXERS |= {"pytorch": "python", "cpp": "cpp", "c++": "cpp"}
_LONGEST_HIGHLIGHTED = 100_000
_LONGEST_SHOWN = 500_000
_DIFF_CLASSES = {"+": "kf-added", "-": "kf-removed", "@": "kf-hunk"}


def _block(html: Markup) -> Markup:
    return Markup('<pre class="kf-code" tabindex="0">{}</pre>').format(html)


def code_block(code: str | None, language: str | None) -> Markup | None:
    if not code:
        return None
    if len(code) > _LONGEST_SHOWN:
        code = f"{code[:_LONGEST_SHOWN]}\n[{len(code) - _LONGEST_SHOWN:,} more characters are not shown]"
    lexer = _LEXERS.get((language or "").lower())
    if lexer is None or len(code) > _LONGEST_HIGHLIGHTED:
        return _block(Markup.escape(code))
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name

    return _block(Markup(highlight(code, get_lexer_by_name(lexer), HtmlFormatter(nowrap=True))))


def diff_block(before: str | None, after: str | None) -> Markup:
    if not (before and after):
        return Markup('<p class="kf-muted">The code of one of the two was not stored.</p>')
    texts = (text[:_LONGEST_SHOWN].splitlines() for text in (before, after))
    lines = list(difflib.unified_diff(next(texts), next(texts), lineterm=""))[2:]
    if not lines:
        return Markup('<p class="kf-muted">No line differs.</p>')
    marked, plain = Markup('<span class="{1}">{0}</span>'), Markup("{0}\n")
    return _block(
        Markup().join(
            (marked if line[0] in _DIFF_CLASSES else plain).format(line, _DIFF_CLASSES.get(line[0]))
            for line in lines
        )
    )
