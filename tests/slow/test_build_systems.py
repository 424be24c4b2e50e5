"""Generators, compilers, CMake versions, and the ways of bringing the package in."""

import pytest

from support import NVCC, ROOT, fingerprint, nvcc_release, write
from support.project import CMAKES, FIND, Project

BODY = """
torch_add_library(helper SOURCES announce.cpp helper.c)
target_compile_definitions(helper PRIVATE NAME="helper")
torch_add_extension(e SOURCES plain.cpp CUDA_SOURCES kernel.cu CUDA_ARCHITECTURES 9.0 TEST check.py DESTINATION .)
torch_add_cuda_sources(e CUDA_ARCHITECTURES 9.0a SOURCES special_kernel.cu)
target_link_libraries(e PRIVATE helper)
"""


@pytest.fixture
def torch(stand_in):
    return stand_in("an énv", cuda=nvcc_release() if NVCC else None, standard=20)


def check(project, tmp_path, *config):
    """Builds BODY, runs it, installs it, and builds again."""
    write(project.source / "check.py", "import e")
    project.configure()
    project.build(*(["--config", *config] if config else []))
    assert project.ctest("-R", "e.test", *(["-C", *config] if config else [])) == {
        "e.test": "passed"
    }
    assert project.log.count("registered helper") == 1
    project.install(tmp_path / "prefix", *(["--config", *config] if config else []))
    note = fingerprint(tmp_path / "prefix/libe.so")
    assert note["compiler"]["standard"] == 20
    if NVCC:
        assert note["cuda"]["architectures"] == ["sm_90", "sm_90a"]

    before = project.modification_times()
    output = project.build(*(["--config", *config] if config else []))
    assert project.modification_times() == before
    assert not [word for word in ["Building", "Linking", "Configuring"] if word in output]
    return note


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize(
    ("generator", "compiler"),
    [("Ninja", "clang++"), ("Unix Makefiles", "g++"), ("Ninja Multi-Config", "g++")],
)
def test_builds_in_a_path_with_a_space_and_an_accent(
    torch, project_on, tmp_path, cmake, generator, compiler
):
    project = project_on(
        torch, "my prøject", generator=generator, cmake=cmake, env={"CXX": compiler}
    )
    note = check(project.write(BODY), tmp_path, *(["Release"] if "Multi" in generator else []))
    assert note["compiler"]["id"] == {"g++": "GNU", "clang++": "Clang"}[compiler]


FETCH = f"""
include(FetchContent)
FetchContent_Declare(TorchExtension SOURCE_DIR "{ROOT}" {{}})
FetchContent_MakeAvailable(TorchExtension)
"""


def test_add_subdirectory_builds_the_tool_without_the_users_flags(torch, tmp_path):
    project = Project(
        tmp_path, f"-DPython_EXECUTABLE={torch.python}", env={"CXXFLAGS": "-Dtorchext=0"}
    )
    tool_test = "add_test(NAME tool COMMAND TorchExtension::torchext inspect $<TARGET_FILE:e>)"
    check(project.write(BODY + tool_test, find=f'add_subdirectory("{ROOT}" te)\n{FIND}'), tmp_path)
    assert project.ctest("-R", "tool") == {"tool": "passed"}
    assert "CMakeFiles/TorchExtension/tool" in project.log
    assert sorted(path.name for path in (tmp_path / "prefix").iterdir()) == ["e.py", "libe.so"]


@pytest.mark.wide
@pytest.mark.parametrize(
    "find",
    [FETCH.format("") + FIND, FETCH.format(""), FETCH.format("OVERRIDE_FIND_PACKAGE") + FIND],
    ids=["then find_package", "alone", "override"],
)
def test_fetch_content(torch, project_on, find):
    project = project_on(torch).write(BODY, find=find)
    write(project.source / "check.py", "import e")
    project.configure()
    project.build("--target", "e")
    assert project.ctest("-R", "e.test") == {"e.test": "passed"}
    assert str(ROOT / "cmake/runtime") in project.log
