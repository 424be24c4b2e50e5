"""Each test pins a detail of another program that the package relies on, though nobody promises it.

A failure here means that the program changed. docs/architecture.md names the code to adapt.
"""

import re
import sys
from pathlib import Path

import pytest

from support import NVCC, ROOT, SOURCES, needs_nvcc, run, write
from support.packaging import TOOLS
from support.project import CMAKES, Project

INTERNALS = ROOT / "cmake/Modules/cuda/Internals.cmake"


def cache_entries(project):
    text = (project.build_dir / "CMakeCache.txt").read_text()
    return dict(re.findall(r"^(\w[^:\n]*):\w+=(.*)", text, re.M))


@needs_nvcc
def test_nvcc_names_its_preprocessed_files_as_the_stand_in_expects():
    codes = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in (80, 90)]
    steps = run(NVCC, "--dryrun", *codes, "-c", SOURCES / "kernel.cu")
    outputs = re.findall(r' -E .* -o "(.*)"\s*$', steps, re.M)
    assert sorted(path[-8:] for path in outputs) == [".cpp1.ii", ".cpp1.ii", ".cpp4.ii"]


@needs_nvcc
def test_nvcc_preprocesses_for_a_depfile_as_it_does_for_a_compile():
    def passes(*phase):
        options = ["-G", "-gencode=arch=compute_80,code=sm_80", SOURCES / "kernel.cu"]
        steps = re.findall(".* -E .*", run(NVCC, "--dryrun", *phase, *options))
        return sorted(re.sub(r"tmpxft_\w+-\d+_", "", step) for step in steps)

    assert passes("-dc") == passes("-M", "-rdc=true") != []


@needs_nvcc
def test_cudas_include_guards_have_the_names_that_identification_defines():
    macros = run(NVCC, "-E", "-Xcompiler=-dM", "-x", "cu", "/dev/null")
    guards = re.findall(r"-D(__\w+_H__)", INTERNALS.read_text())
    assert len(guards) == 2 and all(f"#define {guard} " in macros for guard in guards)


@needs_nvcc
def test_nvccs_help_lists_every_architecture_and_it_has_a_device_query(tmp_path):
    script = f'include("{INTERNALS}")\n_torchext_buildable_architectures(names "{NVCC}")\nmessage("${{names}}")'
    names = set(run("cmake", "-P", write(tmp_path / "names.cmake", script)).strip().split(";"))
    assert {code[3:] for code in run(NVCC, "--list-gpu-code").split()} | {"90a"} <= names
    assert Path(NVCC).resolve().with_name("__nvcc_device_query").exists()


@needs_nvcc
@pytest.mark.parametrize("cmake", CMAKES)
def test_cmake_remembers_a_toolkit_only_where_the_package_makes_it_forget(
    cuda_torch, project_on, cmake
):
    project = project_on(cuda_torch, cmake=cmake).write()
    project.configure()
    assert len(list(project.build_dir.glob("CMakeFiles/[0-9]*/CMakeCUDACompiler.cmake"))) == 1
    (forgotten,) = re.findall(r'REGEX "(\^\(CUDA_CUDART.*)"', INTERNALS.read_text())
    left = [
        name
        for name, value in cache_entries(project).items()
        if re.search("/(nvcc|libcu|libnv|targets/)", value) and not re.search(forgotten, name)
    ]
    assert [name for name in left if not name.startswith("_TORCHEXT")] == []


@needs_nvcc
@pytest.mark.parametrize("cmake", CMAKES)
def test_cmake_gives_its_own_default_architectures_the_expected_help_text(tmp_path, cmake):
    project = Project(tmp_path, cmake=cmake).write(find="", languages="CUDA")
    project.configure("-Wno-unused-cli")
    cache = (project.build_dir / "CMakeCache.txt").read_text()
    assert "//CUDA architectures\nCMAKE_CUDA_ARCHITECTURES:" in cache


@pytest.mark.parametrize("cmake", CMAKES)
def test_the_c_language_reaches_the_caller_whole(stand_in, project_on, cmake):
    """A function cannot enable a language for its caller, so the package copies CMake's variables."""
    torch = stand_in()
    body = "torch_add_extension(e SOURCES helper.c)\nset_property(TARGET e PROPERTY C_STANDARD 11)"
    flags = []
    for languages in ["CXX", "CXX C"]:
        project = project_on(torch, languages, cmake=cmake).write(body, languages=languages)
        project.configure("-DCMAKE_BUILD_TYPE=Release")
        flags.append([flag for flag in project.flags("helper.c") if "/CXX" not in flag])
    assert flags[0] == flags[1] and "-std=gnu11" in flags[0]


def test_pip_isolates_a_build_under_the_expected_folder_name(tmp_path):
    backend = "import os\nraise SystemExit('path: ' + os.environ['PYTHONPATH'])\n"
    write(tmp_path / "backend.py", backend)
    settings = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    write(tmp_path / "pyproject.toml", settings)
    output = run(
        TOOLS / "pip", "--python", sys.executable, "wheel", tmp_path, cwd=tmp_path, status=1
    )
    assert re.search("path: .*pip-build-env-", output)
