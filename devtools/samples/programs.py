"""Whole programs in two versions whose true speed-up is known, as untidy as real ones."""

import math
import random
from dataclasses import dataclass, replace

from devtools.samples.chrome_trace import device_events, trace_lines
from devtools.samples.files import write_lines
from devtools.samples.gpus import B580
from devtools.samples.kernels import ModelledCopy, Traffic, slots_for, streaming
from devtools.samples.launches import Launch, jitter
from devtools.samples.metric_text import metric_lines
from devtools.samples.timing_text import timing_lines

FORMS = ("counters", "trace", "timing table")
_GAP_NS = 4000


def kernel(name, ns):
    """Return a kernel whose slots and bytes grow with its time, on the grid that all of them share."""
    work = round(ns)
    modelled = streaming(name, (640, 1, 1), (256, 1, 1), slots_for(work * 100, FP32=2), Traffic(30 * work))
    return replace(modelled, time_ns=ns)


@dataclass(frozen=True)
class Program:
    set_up: tuple
    step: tuple
    iterations: int
    ending: tuple = ()
    first_slowdown: float = 1

    @property
    def step_ns(self):
        return math.fsum(part.time_ns for part in self.step)

    @property
    def has_copies(self):
        return any(isinstance(part, ModelledCopy) for part in self.step)

    def launches(self, seed):
        rng, start_ns, launches = random.Random(seed), 0, []
        first = [(part, self.first_slowdown) for part in self.step]
        steady = [(part, 1) for part in (*self.step * (self.iterations - 1), *self.ending)]
        for number, (part, slowdown) in enumerate([*((part, 1) for part in self.set_up), *first, *steady], 1):
            time_ns = round(part.time_ns * slowdown * jitter(rng))
            launches.append(Launch(part, number, start_ns + _GAP_NS, time_ns))
            start_ns = launches[-1].end_ns
        return launches

    def faster(self, slow, factor):
        """Return the program with one kernel taking a `factor` of its time, for the same work."""
        quick = replace(slow, time_ns=slow.time_ns * factor)
        return replace(self, step=tuple(quick if part is slow else part for part in self.step))

    def write(self, path, form, seed=0):
        launches = self.launches(seed)
        if form == "counters":
            write_lines(path, metric_lines(B580, "ComputeBasic", launches))
        elif form == "trace":
            write_lines(path, trace_lines(device_events(B580, launches)))
        else:
            write_lines(path, timing_lines(launches))
        return path


def program_pair(seed):
    """Return a custom program and its reference. The true speed-up is the ratio of their `step_ns`."""
    rng = random.Random(seed)

    def time():
        return 5000 * 100 ** rng.random()

    # oneDNN gives every GEMM one name.
    names = ["gemm_kernel" if rng.random() < 0.4 else f"op_{index}" for index in range(rng.randint(1, 5))]
    layer = [kernel(name, time()) for name in names]
    layers = rng.choice([1, 1, 2, 3, 8])
    head = [kernel(rng.choice(["gemm_kernel", "head"]), 2 * time())] * (layers > 1 or rng.random() < 0.3)
    copy = [ModelledCopy("D2M", round(time() * 12))]
    copies = [copy * (rng.random() < 0.25) for _ in range(2)]

    ours = list(layer)
    if len(ours) > 1 and rng.random() < 0.4:
        at = rng.randrange(len(ours) - 1)
        ours[at : at + 2] = [
            kernel("fused", (ours[at].time_ns + ours[at + 1].time_ns) * rng.uniform(0.4, 1.3))
        ]
    else:
        at = rng.randrange(len(ours))
        ours[at] = replace(ours[at], time_ns=ours[at].time_ns * 4 ** rng.uniform(-1, 1))
    steps = [(*parts * layers, *head, *own) for parts, own in zip((ours, layer), copies, strict=True)]

    counts = [rng.randint(5, 24)] * 2
    if rng.random() < 0.4:
        counts[0] = rng.randint(5, 24)
    loop_ns = counts[1] * sum(part.time_ns for part in steps[1])
    set_up = [ModelledCopy("M2D", 10**6 * rng.randint(1, 50))] * rng.choice([0, 1, 3])
    set_up += [kernel("random_fill", loop_ns * rng.uniform(0.1, 3))] * rng.choice([0, 1, 2])
    set_up += [kernel("gemm_kernel", 30 * time())] * (rng.random() < 0.15)
    ending = [kernel("checksum", time())] * (rng.random() < 0.2) + [ModelledCopy("D2M", 4)] * rng.randint(
        0, 1
    )
    slowdown = rng.choice([1, 1.2, 3])
    return tuple(
        Program(tuple(set_up), step, count, tuple(ending), slowdown)
        for step, count in zip(steps, counts, strict=True)
    )
