"""A pybind11 module for PyTorch."""

from ._C import MovingAverage

__all__ = ["MovingAverage"]
