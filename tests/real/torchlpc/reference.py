"""Compares its filter with the recurrence."""

import torch
import torchlpc

assert torchlpc.EXTENSION_LOADED
signal, taps = torch.randn(1, 20), torch.rand(1, 20, 2) / 2
outputs = [0.0, 0.0]
for sample, (first, second) in zip(signal[0], taps[0]):
    outputs.append(sample - first * outputs[-1] - second * outputs[-2])
torch.testing.assert_close(
    torch.ops.torchlpc.lpc(signal, taps, torch.zeros(1, 2))[0], torch.stack(outputs[2:])
)
print("matches on cpu")
