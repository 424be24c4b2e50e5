"""Compares its causal product with masked attention."""

import torch
from fast_transformers.causal_product import causal_dot_product

queries, keys, values = torch.randn(3, 2, 2, 7, 4)
expected = (queries @ keys.transpose(-1, -2)).tril() @ values
torch.testing.assert_close(
    causal_dot_product(queries, keys, values), expected, atol=1e-4, rtol=1e-4
)
print("matches on cpu")
