"""Extensions from PyPI, with their sources untouched. Where there is a GPU, its paths run too."""

import os
import shutil
from pathlib import Path

from cases import REAL as CASES

from support import ENVS, ROOT, fingerprint, run, write
from support.project import Project

REAL = ROOT / "tests/real"
SDISTS = Path(os.environ.get("TORCHEXT_SDISTS", ENVS / "sdists"))
PYTHON = os.environ.get("TORCHEXT_TEST_PYTHON", ENVS / "pip-2.11/bin/python")


def build(name, folder):
    CASES[name].copy_sources(folder / name, SDISTS, PYTHON)
    recipe = REAL / name / "CMakeLists.txt"
    assert len(recipe.read_text().splitlines()) <= 25
    shutil.copy(recipe, folder / name)
    project = Project(folder, f"-DPython_EXECUTABLE={PYTHON}", source=folder / name)
    project.configure("-DTORCH_CUDA_ARCH_LIST=9.0")
    project.build("--parallel", str(os.cpu_count()))
    return project


def python(project, *arguments):
    return run(PYTHON, *arguments, env={"PYTHONPATH": project.source}, cwd=project.source)


def test_torchsort(tmp_path):
    project = build("torchsort", tmp_path)
    outcomes = project.ctest()
    assert outcomes["isotonic_cpu.load"] == outcomes["isotonic_cuda.load"] == "passed"
    library = project.source / "torchsort/libisotonic_cuda.so"
    assert fingerprint(library)["cuda"]["architectures"] == ["sm_90"]

    # One of its tests compares with a package that is not on PyPI; reference.py takes its place.
    write(project.source / "fast_soft_sort.py", "class pytorch_ops: soft_rank = soft_sort = None\n")
    assert " passed" in python(project, "-m", "pytest", "tests", "-k", "not test_vs_original")
    assert "matches on cpu" in python(project, REAL / "torchsort/reference.py")


def test_torch_scatter(tmp_path):
    project = build("torch-scatter", tmp_path)
    outcomes = project.ctest()
    assert [result for name, result in outcomes.items() if ".load" in name] == ["passed"] * 4
    library = project.source / "torch_scatter/_scatter_cuda.so"
    assert fingerprint(library)["cuda"]["architectures"] == ["sm_90"]
    assert "matches on cpu" in python(project, REAL / "torch-scatter/reference.py")


def test_causal_conv1d(tmp_path):
    project = build("causal-conv1d", tmp_path)
    assert project.ctest()["causal_conv1d_cuda.load"] == "passed"
    library = project.source / "libcausal_conv1d_cuda.so"
    assert fingerprint(library)["cuda"]["architectures"] == ["sm_90"]
    output = python(project, REAL / "causal-conv1d/reference.py")
    assert (
        "matches on cuda" if "TORCH_EXTENSION_REQUIRE_GPU" in os.environ else "refuses"
    ) in output
