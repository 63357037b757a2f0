"""From a folder's metric files to KernelFoundry's chart options."""

import json
import sys
from pathlib import Path

from kernelfoundry.gui.roofline import RooflineUtils

from benchmarks.programs.measure import reported

folder = Path(sys.argv[1])
with reported() as figures:
    texts = {path.stem: path.read_text(encoding="utf-8") for path in folder.glob("*.csv")}
    worker = json.loads((folder / "worker_info.json").read_text(encoding="utf-8"))
    charts, _ = RooflineUtils.get_chart_options_for_kernel({"unitrace": texts}, worker, "unitrace")
    figures["kernels"] = len(charts)
