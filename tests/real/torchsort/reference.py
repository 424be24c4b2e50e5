"""Compares isotonic regression with its min-max formula."""

import torch
from torchsort import isotonic_cpu, isotonic_cuda


def decreasing_fit(row):
    count = len(row)
    means = [[row[j : k + 1].mean() for k in range(count)] for j in range(count)]
    return torch.stack([min(max(means[j][i:]) for j in range(i + 1)) for i in range(count)])


torch.manual_seed(0)
values = torch.randn(4, 12, dtype=torch.float64)
expected = torch.stack([decreasing_fit(row) for row in values])
for device, module in [("cpu", isotonic_cpu), ("cuda", isotonic_cuda)]:
    if device == "cpu" or torch.cuda.is_available():
        torch.testing.assert_close(module.isotonic_l2(values.to(device)).cpu(), expected)
        print("matches on", device)
