"""JIT builds and doctor on this machine's GPU, and the templates' CUDA kernels."""

import re
import shutil

import pytest

from support import PREFIX, ROOT, TORCHEXT, fingerprint, run
from support.project import Project

JIT = """import sys, torch
from torch_extension_cmake.cpp_extension import load_inline
name, value = sys.argv[1:]
cuda = "__global__ void set(float* x) { *x = %s; } void fill(torch::Tensor x) { set<<<1, 1>>>(x.data_ptr<float>()); }"
module = load_inline(name, "void fill(torch::Tensor x);", cuda % value, functions="fill")
x = torch.zeros(1, device="cuda")
module.fill(x)
assert x.item() == int(value)
print(module.__file__)
"""


def test_jit_builds_for_this_gpu_alone_and_follows_edits(torch_python, tmp_path):
    # pip's layout, without pip: the machine may be offline.
    shutil.copytree(PREFIX, tmp_path / "site")
    shutil.copytree(ROOT / "python", tmp_path / "site", dirs_exist_ok=True)
    env = {"PYTHONPATH": tmp_path / "site", "TORCH_EXTENSIONS_DIR": tmp_path}
    for value in [7, 8]:
        library = run(torch_python, "-c", JIT, "filling", value, env=env).splitlines()[-1]
    assert len({code.split("_")[1] for code in fingerprint(library)["cuda"]["architectures"]}) == 1


def test_doctors_table_names_this_gpu(torch_python, capability):
    table = run(TORCHEXT, "doctor", "--python", torch_python, status=(0, 1))
    assert re.search(rf"GPUs +NVIDIA .*, {capability[:-1]}\.{capability[-1]}", table), table
    assert re.search(r"driver +\d+\.", table) and re.search("builds CUDA +yes", table), table


@pytest.mark.parametrize("template", ["ops", "stable"])
def test_templates(template, torch_python, tmp_path):
    source = tmp_path / "gpu_ops"
    run(TORCHEXT, "new", source, "--template", template)
    project = Project(tmp_path, f"-DPython_EXECUTABLE={torch_python}", source=source)
    project.make("-DTORCH_CUDA_ARCH_LIST=native").install(source / "src")
    assert project.ctest()["_C.cuda"] == "passed"
    output = run(torch_python, "-m", "pytest", source / "tests", env={"PYTHONPATH": source / "src"})
    assert " passed" in output and "skipped" not in output
