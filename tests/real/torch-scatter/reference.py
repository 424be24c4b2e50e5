"""Compares the three families of reductions, and their gradients, with scatter_reduce."""

import torch
import torch_scatter

torch.manual_seed(0)
for device in ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]:
    source = torch.randn(200, 7, dtype=torch.float64, device=device, requires_grad=True)
    index = torch.randint(10, (200,), device=device).sort().values
    pointers = torch.searchsorted(index, torch.arange(11, device=device))
    for theirs, ours in [("sum", "sum"), ("mean", "mean"), ("min", "amin"), ("max", "amax")]:
        spread = index[:, None].expand_as(source)
        expected = source.new_zeros(10, 7).scatter_reduce(
            0, spread, source, ours, include_self=False
        )
        expected_gradient = torch.autograd.grad(expected.sum(), source)
        for result in [
            torch_scatter.scatter(source, index, 0, reduce=theirs),
            torch_scatter.segment_coo(source, index, reduce=theirs),
            torch_scatter.segment_csr(source, pointers, reduce=theirs),
        ]:
            torch.testing.assert_close(result, expected)
            torch.testing.assert_close(torch.autograd.grad(result.sum(), source), expected_gradient)
    print("matches on", device)
