"""Writes every sample."""

from tests.samples.stories import gemm, gemv, layernorm, softmax, stencil, transpose


def write_profiles(root):
    for story in (softmax, gemm, transpose, gemv, layernorm, stencil):
        story.write(root)


def write_samples(root):
    write_profiles(root)
