"""Picks figures out of the JSON that `summary` prints."""


def main_kernel(summary, side="custom"):
    run = next(run for run in summary["runs"] if run["side"] == side)
    return run["kernels"][0]


def load(kernel, name):
    return (kernel["pipes"] | kernel["memory"])[name]["utilization_pct"]


def finding_ids(kernel):
    return [finding["id"] for finding in kernel["findings"]]
