"""What reaches the browser."""

import re
from pathlib import Path

import pytest

import kernelfoundry_gui.figures
from devtools.harness import counting_page_data
from devtools.samples import inputs
from kernelfoundry_gui.ui.server.plotly_bundle import TRACE_TYPES, trimmed
from kernelfoundry_gui.views.render import plotly_script

POINTS = "[data-name=reference-roofline] .scatterlayer .point"


def test_a_page_of_many_kernels_and_rows_is_small_and_has_only_our_kinds_of_trace(database_of, launch, page):
    rows = [inputs.wide_record(400, 2), *list(inputs.many_rows(1000))[1:]]
    page_data = counting_page_data(page)
    page.goto(launch(database_of(rows)).url + "?id=1")
    page.locator(POINTS).first.wait_for(state="attached")
    page.locator(".kf-item").first.wait_for()
    assert 20_000 < page_data() < 250_000
    assert set(page.evaluate("Object.keys(Plotly.PlotSchema.get().traces)")) == set(TRACE_TYPES)
    assert not page.errors


def test_the_figures_use_only_kinds_of_trace_that_the_window_has():
    kinds = set(re.findall(r'moduleType:"trace",name:"(\w+)"', plotly_script().read_text(encoding="utf-8")))
    sources = Path(kernelfoundry_gui.figures.__file__).parent.rglob("*.py")
    named = {name for path in sources for name in re.findall(r'"type": "(\w+)"', path.read_text("utf-8"))}
    assert named & kinds == set(TRACE_TYPES)


CORE = b'var c=K((a,b)=>{b.exports={moduleType:"trace",name:"scatter"}});'
BAR = b'var i=K((a,b)=>{b.exports={moduleType:"trace",name:"bar"}});var bar=K((a,b)=>{b.exports=i()});'
PIE = b'var j=K((a,b)=>{b.exports={moduleType:"trace",name:"pie"}});var pie=K((a,b)=>{b.exports=j()});'
ENTRY = b"var e=K((a,b)=>{var p=c();p.register([%b]);b.exports=p});/* licences */"


def test_the_other_kinds_are_cut_out_of_the_bundle():
    assert trimmed(CORE + BAR + PIE + ENTRY % b"bar(),pie()") == CORE + BAR + ENTRY % b"bar()"


@pytest.mark.parametrize(
    "script",
    [
        b"window.Plotly = {};",
        CORE + PIE + BAR + ENTRY % b"pie(),bar()",
        CORE + b"var needs=j();" + BAR + PIE + ENTRY % b"bar(),pie()",
    ],
    ids=["another bundler", "bar comes later", "the core needs a later module"],
)
def test_a_bundle_that_is_built_differently_stays_whole(script):
    assert trimmed(script) == script
