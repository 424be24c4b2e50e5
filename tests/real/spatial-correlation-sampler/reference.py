"""Compares its correlation with products of shifted images."""

import torch
from spatial_correlation_sampler import spatial_correlation_sample

first, second = torch.randn(2, 1, 4, 6, 6)
shifted = torch.nn.functional.unfold(second, 3, padding=1).view(1, 4, 3, 3, 6, 6)
expected = (first[:, :, None, None] * shifted).sum(dim=1)
torch.testing.assert_close(spatial_correlation_sample(first, second, patch_size=3), expected)
print("matches on cpu")
