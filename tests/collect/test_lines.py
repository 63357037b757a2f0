"""A folder that `collect` wrote opens with each run's own dumps and samples."""

from tests.lines.dumps import NAIVE, OTHER_BUILD, STALLS, listing_in

STEP = [["gemm_naive", 200_000]]


def test_each_run_has_its_own_dump_and_samples(machine, cli, tmp_path_factory):
    def collect(build, *options):
        # The stand-in launches every kernel 16 lanes wide, and a name without a width fits any.
        dump = tmp_path_factory.mktemp("build") / "gemm_naive.asm"
        dump.write_bytes(listing_in(build).read_bytes())
        machine.has(dumps=[str(dump)], stalls=STALLS.read_text(encoding="utf-8"))
        assert cli("collect", *options, *machine.program(STEP)).code == 0
        return cli("lines", "profile/custom", "--format", "json")

    def shown(result):
        assert result.json["warnings"] == ["These figures are modelled, not measured on a GPU."]
        return [(kernel["instructions"], kernel["samples"]) for kernel in result.json["kernels"]]

    assert shown(collect(NAIVE, "--stalls")) == [(66, 2000)]
    assert shown(collect(OTHER_BUILD, "--dumps")) == [(71, None)]
    without = collect(NAIVE)
    assert without.code == 2 and "may be from another run" in without.err
