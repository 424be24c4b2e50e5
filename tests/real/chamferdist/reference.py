"""Compares its nearest neighbours with torch.cdist."""

import torch
from chamferdist.chamfer import knn_points

points, others = torch.randn(2, 20, 3), torch.randn(2, 25, 3)
expected = torch.cdist(points, others).min(dim=2).values ** 2
torch.testing.assert_close(knn_points(points, others).dists[..., 0], expected)
print("matches on cpu")
