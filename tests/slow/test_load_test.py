"""The test <name>.load, with and without Python, and OpenMP, on a real torch."""

import sys

import pytest

from support import inspect, run, write
from support.project import Project
from support.real_torch import check_threads

BODY = """
torch_add_library(registrations SOURCES registered_ops.cpp)
torch_add_extension(helped SOURCES plain.cpp OPS helped::threads_used TEST check.py)
torch_add_extension(bare NO_LOADER SOURCES plain.cpp)
torch_add_extension(demanding SOURCES plain.cpp OPS helped::absent helped::schema_only aten::add)
foreach(name helped bare demanding)
  target_link_libraries(${name} PRIVATE registrations)
endforeach()
torch_add_extension(empty SOURCES plain.cpp)
torch_add_extension(underlinked SOURCES underlinked.cpp)
"""


def make(folder, *options):
    project = Project(
        folder, "-DTORCH_EXTENSION_CUDA=OFF", "-DTORCH_EXTENSION_ALLOW=underlinked", *options
    ).write(BODY)
    write(project.source / "check.py", "import helped")
    write(project.source / "underlinked.cpp", "int absent(); int present() { return absent(); }")
    return project.make()


@pytest.fixture(scope="module")
def with_python(torch_python, tmp_path_factory):
    return make(tmp_path_factory.mktemp("python"), f"-DPython_EXECUTABLE={torch_python}")


@pytest.fixture(scope="module")
def without_python(with_python, tmp_path_factory):
    """The tests' own interpreter has no torch, or another. Built with Clang, for test_threads."""
    options = [
        f"-DTorch_ROOT={with_python.results()['TORCH_ROOT']}",
        "-DCMAKE_CXX_COMPILER=clang++",
    ]
    project = make(
        tmp_path_factory.mktemp("libtorch"), f"-DPython_EXECUTABLE={sys.executable}", *options
    )
    assert project.results()["Python_FOUND"] == "FALSE"
    return project


@pytest.mark.parametrize(
    ("build", "user_test"), [("with_python", "passed"), ("without_python", "skipped")]
)
def test_passes_only_if_the_library_loads_and_has_its_ops(request, build, user_test):
    project = request.getfixturevalue(build)
    assert project.ctest(status=None) == {
        "helped.load": "passed",
        "helped.test": user_test,
        "bare.load": "passed",
        "demanding.load": "failed",
        "empty.load": "failed",
        "underlinked.load": "failed",
    }
    for message in [
        "helped::threads_used: CompositeImplicitAutograd",
        "it does not register helped::absent; helped::schema_only has no kernel; it does not register aten::add",
        "libempty.so loads, but it registers no kernel",
        "undefined symbol: _Z6absentv",
        "libunderlinked.so [underlinked]",
    ]:
        assert message in project.log


def test_fails_when_a_leftover_binary_would_be_imported(with_python):
    leftover = write(with_python.build_dir / "helped.so", "")
    outcomes = with_python.ctest("-R", "helped.load", status=None)
    leftover.unlink()
    assert outcomes == {"helped.load": "failed"}
    assert f"[stale-binary]: `import helped` loads {leftover}" in with_python.log


@pytest.mark.parametrize("build", ["with_python", "without_python"], ids=["gcc", "clang"])
def test_threads(request, build, torch_python):
    check_threads(request.getfixturevalue(build), torch_python)


def test_an_op_library_may_include_pythons_header_and_stays_free_of_python(torch_python, tmp_path):
    project = Project(tmp_path, f"-DPython_EXECUTABLE={torch_python}", "-DCMAKE_BUILD_TYPE=Debug")
    project.write("torch_add_extension(habit SOURCES includes_python.cpp OPS habit::twice)").make()
    library = project.build_dir / "libhabit.so"
    assert project.ctest() == {"habit.load": "passed"}
    assert "libtorch_python.so" not in inspect(library)["binary"]["needed"]
    assert " U Py" not in run("nm", "-D", library).replace("_Py", "Py")
