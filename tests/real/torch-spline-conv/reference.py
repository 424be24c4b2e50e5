"""Compares its B-spline basis of degree 1 with linear interpolation."""

import torch
from torch_spline_conv import spline_basis

pseudo = torch.rand(5, 1) * 0.99
basis, _ = spline_basis(pseudo, torch.tensor([5]), torch.tensor([1], dtype=torch.uint8), 1)
fraction = (pseudo * 4).frac()
torch.testing.assert_close(basis, torch.cat([1 - fraction, fraction], dim=1))
print("matches on cpu")
