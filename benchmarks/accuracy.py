"""Count how often the speed-up of a generated program is right: `python -m benchmarks.accuracy`."""

import math
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import kernelfoundry_gui as kf
from devtools.samples.programs import FORMS, program_pair

SEEDS = range(400)


def outcomes(form: str, folder: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for seed in SEEDS:
        custom, reference = programs = program_pair(seed)
        if form == "counters" and (custom.has_copies or reference.has_copies):
            continue
        ours, theirs = (
            one.write(folder / f"{seed}-{i}", form, 2 * seed + i) for i, one in enumerate(programs)
        )
        [found] = kf.load(ours, reference=theirs).compare()["comparisons"]
        true, doubted = reference.step_ns / custom.step_ns, bool(found["doubts"])
        is_right = abs(found["speedup"] / true - 1) <= 0.03
        is_backwards = math.log(true) * math.log(found["speedup"]) < 0 and abs(math.log(true)) > 0.02
        counts.update(
            {
                "programs": 1,
                "within 3 %": is_right,
                "right, yet in doubt": is_right and doubted,
                "off, in doubt": doubted and not is_right,
                "off, no doubt": not (is_right or doubted),
                "wrong way, no doubt": is_backwards and not doubted,
            }
        )
    return counts


if __name__ == "__main__":
    warnings.simplefilter("ignore", kf.ProfileWarning)
    with tempfile.TemporaryDirectory() as folder:
        for form in FORMS:
            print(form, {name: int(count) for name, count in outcomes(form, Path(folder)).items()})
