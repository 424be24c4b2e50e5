"""Compares its fused layer with batch norm and leaky ReLU."""

import torch
from inplace_abn import InPlaceABN
from torch.nn import functional

images = torch.randn(4, 3, 5, 5)
expected = functional.leaky_relu(functional.batch_norm(images, None, None, training=True))
torch.testing.assert_close(InPlaceABN(3)(images.clone()), expected, atol=1e-3, rtol=1e-3)
print("matches on cpu")
