"""Four equally likely symbols take two bits each, and decode to themselves."""

import torch
import torchac

symbols = torch.randint(4, (400,), dtype=torch.int16)
cumulative = torch.linspace(0, 1, 5).expand(400, 5)
code = torchac.encode_float_cdf(cumulative, symbols)
assert 100 <= len(code) <= 102
assert torch.equal(torchac.decode_float_cdf(cumulative, code), symbols)
print("matches on cpu")
