"""Checks myops::muladd on the CPU and, if it was built with CUDA and there is a GPU, on that."""

import importlib.util
import sys
import unittest

import myops  # noqa: F401 (registers torch.ops.myops)
import torch

muladd = torch.ops.myops.muladd


class OnCpu(unittest.TestCase):
    device = "cpu"

    def operands(self, *shape):
        options = {"dtype": torch.float64, "device": self.device, "requires_grad": True}
        return torch.randn(shape, **options), torch.randn(shape, **options)

    def test_values(self):
        for shape in [(0, 3), (4, 5), (1000, 301)]:
            a, b = self.operands(*shape)
            torch.testing.assert_close(muladd(a.t(), b.t(), 2.5), a.t() * b.t() + 2.5)

    def test_refuses_different_shapes(self):
        with self.assertRaisesRegex(RuntimeError, "the shapes differ"):
            muladd(self.operands(2)[0], self.operands(3)[0], 0.0)

    def test_gradients(self):
        self.assertTrue(torch.autograd.gradcheck(muladd, (*self.operands(4, 5), 2.5)))

    @unittest.skipUnless(importlib.util.find_spec("numpy"), "opcheck needs numpy")
    @unittest.skipUnless(hasattr(torch.library, "opcheck"), "opcheck came with torch 2.4")
    def test_opcheck(self):
        torch.library.opcheck(muladd.default, (*self.operands(4, 5), 2.5))

    @unittest.skipIf(
        torch.__version__ < "2.4" and sys.version_info >= (3, 12),
        "torch.compile needs torch 2.4 on this Python",
    )
    def test_compiles_into_one_graph(self):
        compiled = torch.compile(
            lambda a, b: muladd(a, b, 1.0), fullgraph=True, backend="aot_eager"
        )
        a, b = self.operands(4, 5)
        result = compiled(a, b)
        result.sum().backward()
        torch.testing.assert_close(result, a * b + 1.0)
        torch.testing.assert_close(a.grad, b)


@unittest.skipUnless(
    torch.cuda.is_available()
    and torch._C._dispatch_has_kernel_for_dispatch_key("myops::muladd", "CUDA"),
    "needs a GPU and a CUDA build",
)
class OnGpu(OnCpu):
    device = "cuda"


if __name__ == "__main__":
    unittest.main(verbosity=2)
