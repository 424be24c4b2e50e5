"""JIT builds for this machine's GPU, and the templates' CUDA kernels."""

import shutil

import pytest

from support import PREFIX, ROOT, TORCHEXT, fingerprint, run
from support.project import Project

JIT = """import torch
from torch_extension_cmake.cpp_extension import load_inline
cuda = "__global__ void fill(float* x) { *x = 7; } void seven(torch::Tensor x) { fill<<<1, 1>>>(x.data_ptr<float>()); }"
module = load_inline("seven", "void seven(torch::Tensor x);", cuda, functions="seven")
x = torch.zeros(1, device="cuda")
module.seven(x)
assert x.item() == 7
print(module.__file__)
"""


def test_jit_builds_for_this_gpu_alone(torch_python, tmp_path):
    # pip's layout, without pip: the machine may be offline.
    shutil.copytree(PREFIX, tmp_path / "site")
    shutil.copytree(ROOT / "python", tmp_path / "site", dirs_exist_ok=True)
    library = run(
        torch_python,
        "-c",
        JIT,
        env={"PYTHONPATH": tmp_path / "site", "TORCH_EXTENSIONS_DIR": tmp_path},
    ).splitlines()[-1]
    assert len({code.split("_")[1] for code in fingerprint(library)["cuda"]["architectures"]}) == 1


@pytest.mark.parametrize("template", ["ops", "stable"])
def test_templates(template, torch_python, tmp_path):
    source = tmp_path / "gpu_ops"
    run(TORCHEXT, "new", source, "--template", template)
    project = Project(tmp_path, f"-DPython_EXECUTABLE={torch_python}", source=source)
    project.make("-DTORCH_CUDA_ARCH_LIST=native").install(source / "src")
    assert project.ctest()["_C.cuda"] == "passed"
    output = run(torch_python, "-m", "pytest", source / "tests", env={"PYTHONPATH": source / "src"})
    assert " passed" in output and "skipped" not in output
