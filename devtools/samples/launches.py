"""Runs a modelled program: its steps become launches, with noise.

Only `Random.random` and exactly rounded arithmetic are used. `Random.gauss` goes through the
platform's maths library, and the built-in `sum` of floats changed in Python 3.12.
"""

from dataclasses import dataclass

from devtools.samples.kernels import LINE_BYTES, ModelledCopy, ModelledKernel

ITERATIONS = 15
_NOISE = 0.01
_FIRST_LAUNCH_SLOWDOWN = 1.18
_GAP_NS = 4000
_LARGEST_STRAY_SHARE = 0.002


@dataclass(frozen=True)
class Launch:
    step: ModelledKernel | ModelledCopy
    instance_id: int
    start_ns: int
    time_ns: int
    stray_bytes: int = 0
    """Read besides the kernel's own data: code, arguments and page tables."""

    @property
    def is_kernel(self):
        return isinstance(self.step, ModelledKernel)

    @property
    def end_ns(self):
        return self.start_ns + self.time_ns


def jitter(rng, deviation=_NOISE):
    """A factor around 1, bell-shaped, and never more than three deviations away."""
    return 1 + 2 * deviation * (rng.random() + rng.random() + rng.random() - 1.5)


def run_program(steps, rng, first_id=1, start_ns=0, warmed_up=False):
    """Yield one launch per step, lazily, so that `steps` may be as long as a benchmark needs.

    A kernel's first launch is slower, unless the program is `warmed_up`.
    """
    warm = set()
    for instance_id, step in enumerate(steps, first_id):
        is_kernel = isinstance(step, ModelledKernel)
        slowdown = _FIRST_LAUNCH_SLOWDOWN if is_kernel and not warmed_up and step not in warm else 1
        warm.add(step)
        stray = step.dram.read * _LARGEST_STRAY_SHARE * rng.random() if is_kernel else 0
        launch = Launch(
            step,
            instance_id,
            start_ns + round(_GAP_NS * jitter(rng, 0.1)),
            round(step.time_ns * slowdown * jitter(rng)),
            int(stray) // LINE_BYTES * LINE_BYTES,
        )
        start_ns = launch.end_ns
        yield launch
