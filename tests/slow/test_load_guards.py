"""The loader, the check inside the library and doctor, against one table of requirements."""

import functools
import json
import shutil

import pytest

from support import ROOT, TORCHEXT, codes, doctor, run, write
from support.binaries import calling, library_with_note, shared_library
from support.project import WITH_RUNPATH, Project
from support.stand_in import PYTHON_ABI, StandIn

BODY = """
torch_add_extension(e SOURCES plain.cpp)
torch_add_extension(announcing SOURCES announce.cpp)
target_compile_definitions(announcing PRIVATE NAME="op")
torch_add_extension(bare PYTHON_MODULE NO_LOADER SOURCES native_module.cpp)
add_executable(program main.cpp)
target_link_libraries(program announcing)
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory, stand_in_libraries):
    folder = tmp_path_factory.mktemp("built")
    torch = StandIn(folder / "env", stand_in_libraries, version="2.11.0+cpu")
    project = Project(folder, f"-DPython_EXECUTABLE={torch.python}", env=WITH_RUNPATH)
    return project.write(BODY).make().build_dir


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
    ({"torch": {"min": "2.9"}}, {"version": "3.0.0a0+git1"}, None),
    ({"torch": {"min": "2.10"}}, {}, "torch-version"),
    ({}, {"abi": 0}, "cxx11-abi"),
    ({"cuda_major": 12}, {"cuda": "12.9"}, None),
    ({"cuda_major": 12}, {"cuda": "13.0"}, "cuda-version"),
    ({"cuda_major": 12}, {}, "cuda-missing"),
    ({"python": {"abi": PYTHON_ABI}}, {}, None),
    ({"python": {"abi": "cpython-37m"}}, {}, "python-abi"),
    ({"python": {"min": "3.8"}}, {}, None),
    ({"python": {"min": "3.99"}}, {}, "python-abi"),
]


every_case = pytest.mark.parametrize(("requires", "facts", "code"), CASES)


def note_with(requires):
    requires = {"torch": RANGE, "cxx11_abi": True, **requires}
    return json.dumps({"format": 1, "kind": "ops", "requires": requires})


@every_case
def test_the_loader_opens_the_library_only_if_it_fits(
    built, stand_in, tmp_path, requires, facts, code
):
    library_with_note(tmp_path / "libe.so", note_with(requires))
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


@pytest.fixture(scope="module")
def guarded_library(tmp_path_factory):
    @functools.cache
    def build(note):
        folder = tmp_path_factory.mktemp("guarded")
        requires = json.loads(note)["requires"]
        needs = ""
        for key, entry in requires.items():
            for inner, value in entry.items() if isinstance(entry, dict) else [("", entry)]:
                needs += f" {key}.{inner}".rstrip(".") + "=" + json.dumps(value).strip('"')
        source = f"""#define TORCHEXT_NAME "e"
        #define TORCHEXT_BUILT_FOR ""
        #define TORCHEXT_NEEDS "{needs}"
        #include "{ROOT}/tests/sources/announce.cpp"
        #include "{ROOT}/cmake/runtime/guard/load_guard.h"
        """
        run(
            "c++",
            "-shared",
            "-fPIC",
            '-DNAME="op"',
            write(folder / "e.cpp", source),
            "-o",
            folder / "e.so",
        )
        return folder / "e.so"

    return build


def load_raw(library):
    return f"import torch; torch.ops.load_library('{library}')"


@every_case
def test_a_raw_load_registers_ops_only_if_they_fit(
    guarded_library, stand_in, requires, facts, code
):
    load = load_raw(guarded_library(note_with(requires)))
    torch = stand_in(**{"version": "2.9.0", **facts})
    if code is None:
        assert torch.run(load, "") == "registered op\n"
        return
    refusal = torch.run(load, "")
    assert refusal.startswith(f"e [{code}]: built for")
    assert "registered op" not in refusal
    warning = torch.run(load, "", env={"TORCH_EXTENSION_ALLOW": f"glibc, {code.upper()}"})
    assert warning.startswith(f"warning: e [{code}]")
    assert "registered op" in warning


@every_case
def test_doctor_gives_the_same_verdict(stand_in, tmp_path, requires, facts, code):
    library = library_with_note(tmp_path / "libe.so", note_with(requires))
    torch = stand_in(**{"version": "2.9.0", **facts})
    assert codes(doctor(library, "--python", torch.python)) == ([code] if code else [])
    assert (
        codes(doctor(library, "--python", torch.python, env={"TORCH_EXTENSION_ALLOW": code})) == []
    )


@pytest.mark.parametrize(
    "flags", ["-flto", "-fuse-ld=gold -fvisibility=hidden", "-fno-exceptions -Wl,-z,now -s"]
)
def test_the_check_runs_first_whatever_the_flags(stand_in, project_on, flags):
    torch = stand_in()
    project = project_on(torch).write(
        'torch_add_extension(e SOURCES announce.cpp)\nadd_compile_definitions(NAME="op")'
    )
    load = load_raw(project.make(f"-DCMAKE_CXX_FLAGS={flags}").build_dir / "libe.so")
    assert torch.run(load, "") == "registered op\n"
    torch.install(version="2.12.0")
    assert torch.run(load, "").endswith("None of the ops of e are registered.\n")


def test_a_program_that_links_it_goes_on_without_its_ops(built, stand_in):
    assert run(built / "program") == "registered op\n"
    other = stand_in(version="2.14.1")
    env = {"LD_LIBRARY_PATH": other.root / "lib"}
    output = run(built / "program", env=env)
    assert "announcing [torch-version]: built for torch 2.11, but this is torch 2.14.1" in output
    assert "registered op" not in output

    (other.root / "version.py").unlink()
    assert run(built / "program", env=env) == "registered op\n"
    write(other.root / "build-version", "2.13.0+cpu\r\n")
    assert "this is torch 2.13.0+cpu (" in run(built / "program", env=env)


def test_a_module_without_a_loader_raises(built, stand_in):
    error = stand_in(version="2.14.1").run("import torch, bare", built, status=1)
    assert "ImportError: bare [torch-version]: built for torch 2.11" in error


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
    whole = (built / "libe.so").read_bytes()
    for content in [b"", b"text" * 100, whole[:200], whole[:9000]]:
        library.write_bytes(content)
        assert "ImportError: e [stale-binary]" in torch.run("import e", tmp_path, status=1)
    shutil.copy(built / "libe.so", library)
    run("patchelf", "--add-needed", "libabsent.so", library)
    assert "ImportError: e [missing-library]: it could not be loaded: libabsent.so" in torch.run(
        "import e", tmp_path, status=1
    )


@pytest.mark.parametrize(
    ("note", "part"),
    [
        (note_with({}).replace('"format": 1', '"format": 2'), "format 2"),
        ('{"format": 3, "needs": []}', "format 3"),
        (note_with({"rocm": {}}), "the requirement rocm"),
        (note_with({"rocm_major": 7}), "the requirement rocm_major"),
        (note_with({"torch": {**RANGE, "except": "2.9.0"}}), "the requirement torch.except"),
    ],
)
def test_a_fingerprint_from_a_later_release_is_never_taken_as_met(
    built, stand_in, tmp_path, note, part
):
    library = library_with_note(tmp_path / "libe.so", note)
    shutil.copy(built / "e.py", tmp_path)
    torch = stand_in(version="2.9.0")
    error = torch.run("import e", tmp_path, status=1)
    assert "e [fingerprint-format]" in error and part in error and "opened" not in error
    (finding,) = doctor(library, "--python", torch.python)
    assert (finding["code"], finding["severity"]) == ("fingerprint-format", "error")
    assert (
        part in finding["message"]
        and part in run(TORCHEXT, "inspect", library).split("[fingerprint-format]")[1]
    )


def replace_torch_cpu(torch, source):
    shared_library(torch.root / "lib/libtorch_cpu.so", source, "-Wl,-soname,libtorch_cpu.so")
    return torch


@pytest.mark.parametrize(("version", "other"), [("2.9.0+cpu", "2.9.1+cpu"), ("2.9.1", "2.9.0")])
def test_a_patch_release_is_refused_only_by_a_binary_that_it_affects(
    stand_in, project_on, version, other
):
    hooks = "namespace at::detail { void getCUDAHooks() {} }"
    torch = replace_torch_cpu(stand_in(version=version), hooks)
    project = project_on(torch).write(
        "torch_add_extension(e SOURCES plain.cpp)\ntorch_add_extension(hooked SOURCES hooked.cpp)"
    )
    write(project.source / "hooked.cpp", calling("_ZN2at6detail12getCUDAHooksEv"))
    torch.run("import e, hooked", project.make().build_dir)
    torch.install(version=other)
    replace_torch_cpu(torch, hooks).run("import e", project.build_dir)
    assert f"ImportError: hooked [torch-version]: built for torch {version[:5]}," in torch.run(
        "import hooked", project.build_dir, status=1
    )
    (finding,) = doctor(project.build_dir, "--python", torch.python)
    assert (finding["code"], finding["file"]) == (
        "torch-version",
        str(project.build_dir / "libhooked.so"),
    )


DISPATCHER = """#include <cstdio>
#include <functional>
#include <string>
namespace c10 { struct Dispatcher { static void* realSingleton(); std::function<void()> registerLibrary(std::string, std::string); }; }
void* c10::Dispatcher::realSingleton() { return stdout; }
std::function<void()> c10::Dispatcher::registerLibrary(std::string, std::string) { std::puts("private"); return {}; }
extern "C" int aoti_torch_library_init_def() { std::puts("stable"); return 1; }
extern "C" int aoti_torch_delete_library_object() { return 0; }
"""


def test_torchs_private_function_is_called_only_on_the_torch_of_the_build(stand_in, project_on):
    torch = stand_in(version="2.11.0+cpu")
    project = project_on(torch).write(
        "torch_add_extension(e SOURCES own.cpp)\ntorch_add_extension(stable STABLE_ABI 2.10 SOURCES own.cpp)"
    )
    write(
        project.source / "own.cpp",
        "static int TORCH_LIBRARY_static_init_own; int* p = &TORCH_LIBRARY_static_init_own;",
    )
    project.make()
    env = {"TORCH_EXTENSION_ALLOW": "torch-version"}
    for version, way in {"2.11.0+cu130": "private", "2.11.1": "stable", "2.14.0": "stable"}.items():
        torch.install(version=version)
        replace_torch_cpu(torch, DISPATCHER)
        for name in ["libe.so", "libstable.so"]:
            output = torch.run(load_raw(project.build_dir / name), "", env=env)
            assert {"private", "stable"} & set(output.splitlines()) == {way}
            assert ("[ops-duplicate]" in output) == (way == "stable")
