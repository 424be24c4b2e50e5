"""With no cost for a boundary, each pixel takes its likelier label; a high one removes a speck."""

import torch
import torchmaxflow

image = torch.zeros(1, 1, 8, 8)
chance = torch.full((1, 1, 8, 8), 0.1)
chance[..., 3, 3] = 0.9
chances = torch.cat([1 - chance, chance], dim=1)
assert torch.equal(torchmaxflow.maxflow(image, chances, 0.0, 1.0).bool(), chance > 0.5)
assert not torchmaxflow.maxflow(image, chances, 10.0, 1.0).any()
print("matches on cpu")
