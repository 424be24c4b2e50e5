"""Compares its nearest neighbours with a sort of all distances."""

import torch
from torch_cluster import knn

points, queries = torch.rand(50, 3), torch.rand(4, 3)
found = knn(points, queries, 3)[1].view(4, 3)
expected = torch.cdist(queries, points).topk(3, largest=False).indices
assert found.sort().values.equal(expected.sort().values)
print("matches on cpu")
