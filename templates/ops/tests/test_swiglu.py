import pytest
import torch

from myproject import swiglu

needs_gpu = pytest.mark.skipif(
    not torch.cuda.is_available()
    or not torch._C._dispatch_has_kernel_for_dispatch_key("myproject::swiglu", "CUDA"),
    reason="needs a GPU and a CUDA build",
)
pytestmark = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])


def operands(device, shape=(4, 5), dtype=torch.float64):
    return tuple(torch.randn(shape, dtype=dtype, device=device, requires_grad=True) for _ in "ab")


def reference(gate, up):
    return torch.nn.functional.silu(gate) * up


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("shape", [(0, 3), (4, 5), (1000, 301)])
def test_values(device, shape, dtype):
    gate, up = (operand.t() for operand in operands(device, shape, dtype))
    torch.testing.assert_close(swiglu(gate, up), reference(gate, up))


def test_refuses_different_shapes(device):
    with pytest.raises(RuntimeError, match="the shapes differ"):
        swiglu(torch.ones(2, device=device), torch.ones(3, device=device))


def test_gradients(device):
    assert torch.autograd.gradcheck(swiglu, operands(device))


def test_opcheck(device):
    torch.library.opcheck(torch.ops.myproject.swiglu.default, operands(device))


def test_compiles_into_one_graph(device):
    compiled = torch.compile(swiglu, fullgraph=True, backend="aot_eager")
    gate, up = operands(device)
    torch.testing.assert_close(compiled(gate, up), reference(gate, up))
