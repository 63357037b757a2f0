import argparse
from pathlib import Path

from devtools.samples.generate import write_samples

parser = argparse.ArgumentParser(prog="python -m devtools.samples", description="Write the modelled samples.")
parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parents[2] / "sample_profiles")
write_samples(parser.parse_args().folder)
