"""On a flat image, the distance from a corner takes diagonal steps, then straight ones."""

import FastGeodis
import torch

mask = torch.ones(1, 1, 9, 9)
mask[..., 0, 0] = 0
rows, columns = torch.meshgrid(torch.arange(9.0), torch.arange(9.0), indexing="ij")
expected = torch.minimum(rows, columns) * 2**0.5 + (rows - columns).abs()
distances = FastGeodis.generalised_geodesic2d(torch.zeros_like(mask), mask, 1e10, 0.0, 2)
torch.testing.assert_close(distances[0, 0], expected)
print("matches on cpu")
