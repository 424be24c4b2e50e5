"""Compares its sums with a product by the matrix of discounts."""

import torch
import torch_discounted_cumsum_cpu  # noqa: F401 (the package would hide a failure of either)
import torch_discounted_cumsum_cuda  # noqa: F401
from torch_discounted_cumsum import discounted_cumsum_right

values, steps = torch.randn(3, 10), torch.arange(10.0)
expected = values @ torch.tril(0.9 ** (steps[:, None] - steps))
# A discount for each row: given one for all, the package reads past its end.
torch.testing.assert_close(discounted_cumsum_right(values, torch.full((3,), 0.9)), expected)
print("matches on cpu")
