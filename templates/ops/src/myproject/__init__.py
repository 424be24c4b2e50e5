"""Custom PyTorch operators."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from . import _C  # noqa: F401 (checks the torch version, then registers the ops)

__all__ = ["swiglu"]


def swiglu(gate: Tensor, up: Tensor) -> Tensor:
    """silu(gate) * up in one pass, for float32 or float64 tensors of one shape."""
    return torch.ops.myproject.swiglu(gate, up)


@torch.library.register_fake("myproject::swiglu")
def _fake(gate: Tensor, up: Tensor) -> Tensor:
    """The result without its data: all that torch.compile needs to trace the op."""
    torch._check(gate.shape == up.shape, lambda: "swiglu: the shapes differ")
    return gate.new_empty(gate.shape)


def _save_inputs(ctx: Any, inputs: tuple[Tensor, Tensor], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def _backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
    gate, up = ctx.saved_tensors
    sigmoid = torch.sigmoid(gate)
    return gradient * up * sigmoid * (1 + gate * (1 - sigmoid)), swiglu(gate, gradient)


torch.library.register_autograd("myproject::swiglu", _backward, setup_context=_save_inputs)
