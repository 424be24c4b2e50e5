"""The fingerprint's content, and what it survives."""

import shutil

import pytest

from support import fingerprint, run
from support.project import Project
from support.stand_in import StandIn

EXTENSION = "torch_add_extension(e SOURCES plain.cpp)\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory, stand_in_libraries):
    folder = tmp_path_factory.mktemp("built")
    torch = StandIn(folder / "env", stand_in_libraries, version="2.11.0+cpu")
    return Project(folder, f"-DPython_EXECUTABLE={torch.python}").write(EXTENSION).make().build_dir


def test_holds_the_facts_and_what_they_require(built):
    version = run("c++", "-dumpfullversion").strip()
    assert fingerprint(built / "libe.so") == {
        "format": 1,
        "name": "e",
        "kind": "ops",
        "torch": {"version": "2.11.0", "build": "2.11.0+cpu", "cuda": None, "cxx11_abi": True},
        "cuda": None,
        "lean_headers": True,
        "compiler": {"id": "GNU", "version": version, "standard": 17},
        "requires": {"torch": {"min": "2.11", "below": "2.12"}, "cxx11_abi": True},
    }


@pytest.mark.parametrize(
    "command",
    [["strip", "--strip-all"], ["patchelf", "--set-rpath", "/long" * 2000]],
    ids=lambda c: c[0],
)
def test_survives_tools_that_rewrite_the_file(built, stand_in, tmp_path, command):
    for name in ["libe.so", "e.py"]:
        shutil.copy(built / name, tmp_path)
    run(*command, tmp_path / "libe.so")
    assert fingerprint(tmp_path / "libe.so") == fingerprint(built / "libe.so")
    stand_in().run("import e", tmp_path)


@pytest.mark.parametrize("flags", ["-flto", "-fuse-ld=gold", "-fsanitize=address"])
def test_is_the_same_from_another_folder_and_under_link_time_flags(
    built, stand_in, project_on, flags
):
    project = project_on(stand_in(version="2.11.0+cpu")).write(EXTENSION)
    project.make(f"-DCMAKE_CXX_FLAGS={flags} -Wl,--gc-sections -Wall -Wextra -Wpedantic -Werror")
    assert fingerprint(project.build_dir / "libe.so") == fingerprint(built / "libe.so")


def test_a_nightly_torch_must_match_exactly(stand_in, project_on):
    project = project_on(stand_in(version="2.12.0a0+git1234")).write(EXTENSION).make()
    assert fingerprint(project.build_dir / "libe.so")["requires"]["torch"] == {
        "exact": "2.12.0a0+git1234"
    }
