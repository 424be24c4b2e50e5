"""Every kind of torch install that is supported. scripts/matrix.sh installs them."""

import shutil
import sys

import pytest

from support import ENVS, ROOT, fingerprint, inspect, run
from support.binaries import cuobjdump_architectures
from support.project import Project
from support.real_torch import check_probe, check_threads, example

CUDA_12 = f"-DCUDAToolkit_ROOT={ENVS}/cuda-12"
# Each install with Python, and what it needs beyond the defaults.
INSTALLS = {
    "pip-newest": [],
    "pip-2.11": [],
    "pip-2.5": [CUDA_12],
    "conda-2.1": [],
    "conda-2.6": [],
    "conda-2.14": [],
}


def python(install):
    return ENVS / install / "bin/python"


def options(install):
    return [f"-DPython_EXECUTABLE={python(install)}", *INSTALLS[install]]


@pytest.fixture(scope="module")
def ops_built_for(tmp_path_factory):
    projects = {}

    def build(install):
        if install not in projects:
            project = example("ops", tmp_path_factory.mktemp(install), *options(install))
            # The default list once; it takes several times as long as one architecture.
            projects[install] = project.make(
                *["-DTORCH_CUDA_ARCH_LIST=9.0"] * (install != "pip-2.11")
            )
        return projects[install]

    return build


@pytest.mark.parametrize("install", INSTALLS)
def test_the_probe_agrees_with_torch(install, tmp_path):
    check_probe(python(install), tmp_path)


@pytest.mark.parametrize("install", INSTALLS)
def test_ops_example(install, ops_built_for):
    project = ops_built_for(install)
    outcomes = project.ctest()
    assert outcomes["myops.load"] == outcomes["myops.test"] == "passed"
    assert ("myops.cuda" in outcomes) == install.startswith("pip")


def test_ops_example_with_clang_and_another_generator(tmp_path):
    folder = tmp_path / "my prøject"
    project = Project(
        folder, *options("pip-2.11"), source=ROOT / "examples/ops", generator="Unix Makefiles"
    )
    outcomes = project.make("-DCMAKE_CXX_COMPILER=clang++", "-DTORCH_CUDA_ARCH_LIST=9.0").ctest()
    assert outcomes["myops.load"] == outcomes["myops.test"] == "passed"
    assert "Building" not in project.build()


def test_the_default_architectures_are_torchs_plus_ptx(ops_built_for):
    library = ops_built_for("pip-2.11").build_dir / "libmyops.so"
    expected = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_120"]
    assert fingerprint(library)["cuda"]["architectures"] == expected
    assert cuobjdump_architectures(library) == set(expected)


@pytest.mark.parametrize(
    ("built", "loaded"), [("pip-2.11", "conda-2.14"), ("conda-2.6", "pip-2.5")]
)
def test_another_torch_refuses_the_import(ops_built_for, built, loaded):
    error = run(python(loaded), "-c", "import myops", cwd=ops_built_for(built).build_dir, status=1)
    versions = [name.split("-")[1] for name in (built, loaded)]
    assert (
        "myops [torch-version]: built for torch {}, but this is torch {}.".format(*versions)
        in error
    )


@pytest.mark.parametrize("install", INSTALLS)
def test_module_example(install, tmp_path):
    project = example("module", tmp_path, *options(install))
    if install == "conda-2.6":
        assert "mymodule [pybind11-abi]: torch 2.6.0 uses version 5" in project.refusal()
        (headers,) = ENVS.glob("pybind11-2.13/lib/*/site-packages/pybind11")
        project.options.append(f"-Dpybind11_ROOT={headers}")
    assert project.make().ctest() == {"mymodule.load": "passed", "mymodule.test": "passed"}


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("install", ["pip-2.5", "conda-2.1", "conda-2.6"])
def test_parallel_for_runs_on_torchs_openmp_runtime(install, compiler, tmp_path):
    project = Project(
        tmp_path, f"-DPython_EXECUTABLE={python(install)}", f"-DCMAKE_CXX_COMPILER={compiler}"
    )
    project.write("torch_add_extension(helped SOURCES registered_ops.cpp)").make()
    check_threads(project, python(install))


def test_libtorch_without_python(tmp_path):
    choice = [f"-DTorch_ROOT={ENVS}/libtorch-2.10", f"-DPython_EXECUTABLE={sys.executable}"]
    probe = Project(tmp_path / "probe", *choice).write("""
    add_executable(own_answers ../../own_answers.cpp)
    target_link_libraries(own_answers TorchExtension::torch)
    """)
    shutil.copy(ROOT / "tests/support/own_answers.cpp", tmp_path)
    results, answers = probe.make().results(), run(tmp_path / "probe/build/own_answers")
    assert results["Python_FOUND"] == "FALSE"
    assert f"TORCH_VERSION={results['TORCH_VERSION']}," in answers
    assert f"CUDA_VERSION={results['TORCH_CUDA_VERSION']}," in answers
    library = ENVS / "libtorch-2.10/lib/libc10.so"
    assert ("__cxx11" in run("nm", "-DC", library)) == (results["TORCH_CXX11_ABI"] == "1")
    built_for = inspect(library.with_name("libtorch_cuda.so"))["binary"]["architectures"]
    # A few of torch's kernels are built for further GPUs.
    assert {f"sm_{name}" for name in results["TORCH_CUDA_ARCHITECTURES"].split(";")} <= set(
        built_for
    )

    project = example("libtorch", tmp_path, *choice).make("-DTORCH_CUDA_ARCH_LIST=9.0")
    outcomes = project.ctest()
    assert outcomes["myops.load"] == outcomes["myprogram"] == "passed"
    assert "myops.cuda" in outcomes
    assert "muladd on cpu sums to 18" in project.log
