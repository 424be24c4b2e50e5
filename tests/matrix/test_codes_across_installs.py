"""The codes that take two real installs, or a real toolkit. See also tests/slow/test_codes.py."""

import types

import pytest

from support import ENVS, NVCC, SOURCES, codes, doctor, run, write
from support.binaries import calling
from support.launch_guard import check_with_failing_runtime
from support.project import WITH_RUNPATH, Project

KERNEL = "torch_add_extension(e SOURCES kernel.cu CUDA_ARCHITECTURES 9.0)\n"


def python(install):
    return ENVS / install / "bin/python"


def project_for(install, folder, *options):
    return Project(folder, f"-DPython_EXECUTABLE={python(install)}", *options, env=WITH_RUNPATH)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """With torch 2.11, CUDA 13 and the new string ABI."""
    project = project_for("pip-2.11", tmp_path_factory.mktemp("built"))
    write(project.source / "vision.cpp", calling("_ZN3c1019UndefinedTensorImpl10_singletonE"))
    body = """torch_add_extension(cpu SOURCES vision.cpp announce.cpp)
    target_compile_definitions(cpu PRIVATE NAME="op")
    torch_add_extension(module PYTHON_MODULE SOURCES native_module.cpp)
    """
    return project.write(KERNEL + body).make().build_dir


@pytest.mark.parametrize(
    ("name", "install", "allowed", "message"),
    [
        (
            "cpu",
            "conda-2.14",
            "",
            "[torch-version]: built for torch 2.11, but this is torch 2.14.1",
        ),
        ("cpu", "pip-2.5", "torch-version", "[cxx11-abi]: built for _GLIBCXX_USE_CXX11_ABI=1"),
        ("e", "pip-2.5", "torch-version,cxx11-abi", "[cuda-version]: built for CUDA 13"),
        ("e", "conda-2.14", "torch-version", "[cuda-missing]: built for CUDA 13"),
        ("module", "conda-2.14", "torch-version", "[python-abi]: built for cpython-"),
    ],
)
def test_report_a_the_import_names_both_sides(built, name, install, allowed, message):
    env = {"TORCH_EXTENSION_ALLOW": allowed}
    assert f"ImportError: {name} {message}" in run(
        python(install), "-c", f"import {name}", cwd=built, env=env, status=1
    )
    findings = doctor(built / f"lib{name}.so", "--python", python(install), env=env)
    assert f"[{codes(findings)[0]}]" in message


@pytest.mark.parametrize(
    "install", ["pip-newest", "pip-2.5", "conda-2.1", "conda-2.6", "conda-2.14"]
)
def test_a_raw_load_under_another_torch_registers_nothing(built, install):
    output = run(
        python(install), "-c", "import torch; torch.ops.load_library('libcpu.so')", cwd=built
    )
    assert "cpu [torch-version]: built for torch 2.11, but this is torch 2." in output
    assert "registered op" not in output


def test_a_program_on_another_libtorch_registers_nothing(built):
    env = {"LD_LIBRARY_PATH": ENVS / "libtorch-2.10/lib", "LD_PRELOAD": built / "libcpu.so"}
    assert "but this is torch 2.10.0" in run("/bin/true", env=env)


@pytest.mark.parametrize("install", ["pip-2.5", "conda-2.1"])
def test_a_duplicate_namespace_under_an_old_torch(install, tmp_path):
    project = (
        project_for(install, tmp_path)
        .write("torch_add_extension(e SOURCES registered_ops.cpp)")
        .make()
    )
    taken = "import torch; taken = torch.library.Library('helped', 'DEF');"
    assert "ImportError: e [ops-duplicate]" in run(
        python(install), "-c", taken + "import e", cwd=project.build_dir, status=1
    )
    assert "e [ops-duplicate]" in run(
        python(install), "-c", taken + "torch.ops.load_library('libe.so')", cwd=project.build_dir
    )


GCC_15 = next(ENVS.glob("gcc-15/bin/*-linux-gnu-g++"), None)


@pytest.mark.parametrize(
    ("install", "options", "code"),
    [
        ("pip-2.5", [f"-DCMAKE_CUDA_COMPILER={NVCC}"], "cuda-version"),
        (
            "pip-2.5",
            [f"-DCUDAToolkit_ROOT={ENVS}/cuda-12", f"-DCMAKE_CUDA_HOST_COMPILER={GCC_15}"],
            "host-compiler",
        ),
        ("pip-2.11", ["-DCMAKE_CXX_FLAGS=-D_GLIBCXX_USE_CXX11_ABI=0"], "cxx11-abi"),
        ("pip-2.11", [f"-DTorch_ROOT={ENVS}/libtorch-2.10"], "torch-mixed"),
        ("conda-2.14", [], "cuda-missing"),
    ],
)
def test_report_d_configure_refuses(install, options, code, tmp_path):
    body = "torch_add_extension(e PYTHON_MODULE SOURCES native_module.cpp kernel.cu)"
    assert f"[{code}]" in project_for(install, tmp_path, *options).write(body).refusal()


def test_report_d_doctor_names_the_other_cuda(tmp_path):
    library = tmp_path / "e.so"
    sources = [SOURCES / "kernel.cu", write(tmp_path / "new.cpp", calling("cudaMemcpyBatchAsync"))]
    run(NVCC, "-shared", "-Xcompiler=-fPIC", "-cudart=none", *sources, "-o", library)
    error = run(
        python("pip-2.5"), "-c", f"import torch; torch.ops.load_library('{library}')", status=1
    )
    assert "undefined symbol: cuda" in error
    assert codes(doctor(library, "--python", python("pip-2.5"))) == ["cuda-version"]


def test_a_gpu_without_code_at_the_launch_and_in_doctor(tmp_path):
    def run_code(code, folder, env):
        return run(python("pip-2.11"), "-c", code, cwd=folder, env=env)

    project = project_for("pip-2.11", tmp_path)
    check_with_failing_runtime(types.SimpleNamespace(run=run_code), project, NVCC)
    arguments = [project.build_dir / "libusual.so", "--python", python("pip-2.11"), "--gpu"]
    assert codes(doctor(*arguments, "9.0")) == ["gpu-arch"]
    assert codes(doctor(*arguments, "sm_86")) == []


def test_openmp_runtime_between_conda_and_pip(tmp_path):
    """The stable ABI lets one binary meet both. conda's runtime also answers to libgomp's name."""
    libraries = {}
    for install in ["conda-2.14", "pip-2.11"]:
        project = project_for(install, tmp_path / install, "-DTORCH_EXTENSION_CUDA=OFF")
        write(
            project.source / "threads.cpp",
            "#include <omp.h>\nint threads() { return omp_get_max_threads(); }",
        )
        libraries[install] = (
            project.write("torch_add_extension(e STABLE_ABI 2.10 SOURCES threads.cpp)")
            .make()
            .build_dir
        )
    run("patchelf", "--remove-rpath", libraries["pip-2.11"] / "libe.so")
    run(python("conda-2.14"), "-c", "import e", cwd=libraries["pip-2.11"])
    assert codes(doctor(libraries["pip-2.11"], "--python", python("conda-2.14"))) == []
    assert "e [openmp-runtime]" in run(
        python("pip-2.11"), "-c", "import e", cwd=libraries["conda-2.14"], status=1
    )
    assert codes(doctor(libraries["conda-2.14"], "--python", python("pip-2.11"))) == [
        "openmp-runtime"
    ]
