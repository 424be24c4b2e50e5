"""The fingerprint, and the loader's check against it."""

import json
import shutil

import pytest

from support import fingerprint, run
from support.binaries import library_with_note
from support.project import Project
from support.stand_in import PYTHON_ABI, StandIn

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


RANGE = {"min": "2.9", "below": "2.10"}
# What the library requires, the torch that imports it, and the code of the refusal.
CASES = [
    ({}, {"version": "2.9.1+cu128", "cuda": "12.8"}, None),
    ({}, {"version": "2.9.0.post104"}, None),
    ({}, {"version": "2.10.0"}, "torch-version"),
    ({}, {"version": "2.8.0"}, "torch-version"),
    ({}, {"version": "2.9.0a0+nv25.9"}, "torch-version"),
    ({}, {"version": "2.9.0.dev20250801+cpu"}, "torch-version"),
    ({"torch": {"exact": "2.9.0a0+git1"}}, {"version": "2.9.0a0+git1"}, None),
    ({"torch": {"exact": "2.9.0a0+git1"}}, {"version": "2.9.0a0+git2"}, "torch-version"),
    ({}, {"abi": 0}, "cxx11-abi"),
    ({"cuda_major": 12}, {"cuda": "12.9"}, None),
    ({"cuda_major": 12}, {"cuda": "13.0"}, "cuda-version"),
    ({"cuda_major": 12}, {}, "cuda-missing"),
    ({"python": {"abi": PYTHON_ABI}}, {}, None),
    ({"python": {"abi": "cpython-37m"}}, {}, "python-abi"),
    ({"python": {"min": "3.8"}}, {}, None),
    ({"python": {"min": "3.99"}}, {}, "python-abi"),
]


@pytest.mark.parametrize(("requires", "facts", "code"), CASES)
def test_the_loader_opens_the_library_only_if_it_fits(
    built, stand_in, tmp_path, requires, facts, code
):
    note = {"kind": "ops", "requires": {"torch": RANGE, "cxx11_abi": True, **requires}}
    library_with_note(tmp_path / "libe.so", json.dumps(note))
    shutil.copy(built / "e.py", tmp_path)
    torch = stand_in(**{"version": "2.9.0", **facts})
    if code is None:
        assert torch.run("import e", tmp_path) == "opened\n"
        return
    error = torch.run("import e", tmp_path, status=1)
    assert f"ImportError: e [{code}]: built for" in error
    assert "opened" not in error
    warning = torch.run("import e", tmp_path, env={"TORCH_EXTENSION_ALLOW": code})
    assert f"RuntimeWarning: e [{code}]" in warning
    assert "opened" in warning


def test_the_refusal_names_both_sides_and_the_fix(built, stand_in):
    torch = stand_in(version="2.14.1")
    assert torch.run("import e", built, status=1).endswith(
        f"e [torch-version]: built for torch 2.11, but this is torch 2.14.1 ({torch.root}).\n"
        'Rebuild e in this environment, or: pip install "torch==2.11.*"\n'
    )


def test_a_missing_damaged_or_unloadable_library_is_an_import_error(built, stand_in, tmp_path):
    torch = stand_in()
    shutil.copy(built / "e.py", tmp_path)
    library = tmp_path / "libe.so"
    assert f"ImportError: e [missing-library]: {library}" in torch.run(
        "import e", tmp_path, status=1
    )
    for content in [b"", b"text" * 100, (built / "libe.so").read_bytes()[:200]]:
        library.write_bytes(content)
        assert "ImportError: e [stale-binary]" in torch.run("import e", tmp_path, status=1)
    shutil.copy(built / "libe.so", library)
    run("patchelf", "--add-needed", "libabsent.so", library)
    assert "ImportError: e could not be loaded: libabsent.so" in torch.run(
        "import e", tmp_path, status=1
    )
