"""Compares with conv1d on a GPU. It has no CPU op, so there its own check must be reached."""

import pytest
import torch
from causal_conv1d import causal_conv1d_fn

signal, weight = torch.randn(2, 16, 50), torch.randn(16, 4)
with pytest.raises(RuntimeError, match="is_cuda"):
    causal_conv1d_fn(signal, weight)
print("refuses CPU tensors")

if torch.cuda.is_available():
    expected = torch.nn.functional.conv1d(signal, weight[:, None], padding=3, groups=16)[..., :50]
    torch.testing.assert_close(causal_conv1d_fn(signal.cuda(), weight.cuda()).cpu(), expected)
    print("matches on cuda")
