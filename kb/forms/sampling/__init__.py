"""Drawing forms from a graph, each with its query, its answer and its split."""

from .options import SHAPES, Mix, Sample, SampleResult
from .sampler import sample

__all__ = ["SHAPES", "Mix", "Sample", "SampleResult", "sample"]
