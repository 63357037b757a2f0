import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from pytest import approx

from devtools.harness import PATIENCE_SECONDS
from kernelfoundry_gui import InputError, Profile, ProfileWarning, load
from kernelfoundry_gui.support.bundled import SAMPLES
from tests.api.support import bars, points, roofs

pytestmark = pytest.mark.filterwarnings("ignore::kernelfoundry_gui.ProfileWarning")


def test_a_real_capture(shared):
    profile = load(shared / "captures/pvc-fp16-gemm", device="max-1550")
    assert isinstance(profile, Profile)
    kernel = profile.analyse()["runs"][0]["kernels"][0]
    assert (kernel["calls"], kernel["time_ns"], kernel["bound"]) == (2, 4_733_040, "ALU2")
    row = profile.to_dataframe().iloc[0]
    assert (row["ALU2_utilization_pct"], row["DRAM_gb_per_s"]) == approx((89.25, 206.0), abs=0.05)
    assert bars(profile.bars())["ALU2"] == approx(89.25, abs=0.01)
    assert points(profile.roofline(flops=True))["XMX", "DRAM", "custom"][1] == approx(222e3, rel=0.01)
    assert "206.0 GB/s" in "".join(ElementTree.fromstring(profile.diagram()).itertext())


def test_a_database_row_beside_its_reference(database):
    profile = load(database, id=1)
    assert [one["speedup"] for one in profile.compare()["comparisons"]] == approx([0.8, 0.8])
    figure = profile.roofline(benchmark="small")
    assert points(figure)["ALU0", "DRAM", "custom"] == approx((0.4, 36.48))
    assert roofs(figure)["DRAM"] == 456
    frame = profile.to_dataframe().query("side == 'reference' and benchmark.str.endswith('[small]')")
    assert (len(frame), frame["time_ns"].sum()) == (3, 200_000)
    for _, row in frame.iterrows():
        chart = profile.bars(benchmark="small", kernel="FusedSoftmax", reference_kernel=row["full_name"])
        assert bars(chart, "reference")["ALU1"] == approx(row["ALU1_utilization_pct"])
        diagram = profile.diagram(benchmark="small", kernel=row["full_name"], side="reference")
        assert f"{row['DRAM_gb_per_s']:.1f} GB/s" in diagram


def test_the_choices_of_load(database):
    def speedup(**choices):
        (comparison,) = load(database, id=2, benchmark="small", arch="bmg", **choices).compare()[
            "comparisons"
        ]
        return comparison["speedup"]

    assert speedup() == approx(3.2)
    assert speedup(reference_id=1) == speedup(reference=database.with_name("kernel-1.json")) == approx(4)
    assert speedup(iterations=1) == approx(3.2)
    assert speedup(iterations=(1, 2)) == approx(1.6)


def test_warnings_reach_the_callers_line(database, tmp_path):
    # Away from its `worker_info.json`, the report names no GPU.
    report = shutil.copy(SAMPLES / "layernorm-vtune/custom/hotspots.tsv", tmp_path)
    cases = [
        (SAMPLES / "gemm", {}, "modelled, not measured"),
        (database, {"id": 3}, "wrong results"),
        (report, {}, "Pass `device` with"),
    ]
    for source, choices, words in cases:
        with pytest.warns(ProfileWarning) as caught:
            profile = load(source, **choices)
        assert (
            [str(warning.message) for warning in caught] == profile.warnings == profile.analyse()["warnings"]
        )
        assert any(words in text for text in profile.warnings)
        assert {warning.filename for warning in caught} == {__file__}
    assert "modelled data" in load(SAMPLES / "gemm").bars().layout.title.text


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda db: load(), "no source"),
        (lambda db: load(db.with_name("absent")), "absent"),
        (lambda db: load(db, id=99), "no kernel has the id 99"),
        (lambda db: load(db, id=7), "ncu data is not read"),
        (lambda db: load(db, id=1, device="b58"), "`device`: unknown device"),
        (lambda db: load(db, id=1, unit="tile 9"), "Leave out `unit`"),
        (lambda db: load(db, id=1, iterations=0), "`iterations`"),
        (lambda db: load(db, id=6).compare(), "no reference"),
        (lambda db: load(db, id=6).diagram(side="reference"), "has no side"),
        (lambda db: load(db, id=6).bars(reference_kernel="x"), "no reference"),
        (lambda db: load(db, id=1).roofline(), "2 runs match.*small.*large"),
        (lambda db: load(db, id=1).bars(benchmark="small", kernel="x"), "one of these: 'FusedSoftmax"),
    ],
)
def test_bad_input(database, call, words):
    with pytest.raises(InputError, match=words) as caught:
        call(database)
    assert caught.value.source in str(caught.value)


def test_imports_stay_light():
    script = f"""
import sys
import kernelfoundry_gui
assert not {{"numpy", "kernelfoundry_gui.api"}} & set(sys.modules)
profile = kernelfoundry_gui.load({str(SAMPLES / "gemm")!r})
profile.compare(), profile.diagram()
assert not {{"pandas", "plotly"}} & set(sys.modules)
profile.to_dataframe(), profile.roofline(), profile.bars()
import kernelfoundry_gui.hardware_info
assert "nicegui" not in sys.modules
"""
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )
    assert result.returncode == 0, result.stderr
