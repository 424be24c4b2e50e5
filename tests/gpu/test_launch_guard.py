"""A kernel with no code for this GPU raises in the call that launched it."""

import pytest

from support import codes, doctor, run, write
from support.launch_guard import BODY, check_refusals
from support.project import Project

UNCHECKED_OP = """
#include <ATen/core/Tensor.h>
#include <torch/library.h>
__global__ void store_three(float* x) { *x = 3; }
TORCH_LIBRARY(unchecked, m) {
  m.def("three", [](const at::Tensor& x) { store_three<<<1, 1>>>(x.data_ptr<float>()); });
}
"""
CALL = """
import os, torch, unchecked
if os.fork() == 0:  # works only if the import made no CUDA call
    x = torch.zeros(1, device="cuda")
    try:
        torch.ops.unchecked.three(x)
    except RuntimeError as error:
        print("raised:", error)
    print("torch goes on:", (x + 1).item(), flush=True)
    os._exit(0)
os.wait()
"""


@pytest.fixture(autouse=True)
def gpu_that_cannot_run_sm_80(capability):
    if capability.startswith("8"):
        pytest.skip("this GPU runs code for 8.0")


def test_every_kind_of_launch(cuda_torch, cuda_project):
    check_refusals(cuda_torch, cuda_project.write(BODY).make(), "NVIDIA")
    # doctor asks for this machine's GPU by itself.
    library = cuda_project.build_dir / "libusual.so"
    assert codes(doctor(library, "--python", cuda_torch.python)) == ["gpu-arch"]


def test_an_op_that_checks_nothing_raises_and_torch_stays_usable(torch_python, tmp_path):
    project = Project(tmp_path, f"-DPython_EXECUTABLE={torch_python}")
    write(project.source / "op.cu", UNCHECKED_OP)
    project.write("torch_add_extension(unchecked SOURCES op.cu CUDA_ARCHITECTURES 8.0)").make()
    output = run(torch_python, "-c", CALL, cwd=project.build_dir)
    assert "raised: unchecked [gpu-arch]: this kernel has no code that runs on NVIDIA" in output
    assert "torch goes on: 1.0" in output
