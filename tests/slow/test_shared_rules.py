"""Logic that stands in several languages, because each copy must run alone: one table tests them all.

test_load_guards.py does the same for the requirements.
"""

import json
import shutil
import sys

import pytest

from support import TORCHEXT, codes, doctor, fingerprint, run, write
from support.packaging import TOOLS
from support.project import WITH_RUNPATH, Project
from support.stand_in import StandIn


@pytest.fixture(scope="module")
def built(tmp_path_factory, stand_in_libraries):
    """An extension for torch 2.11 with its loader."""
    folder = tmp_path_factory.mktemp("built")
    torch = StandIn(folder / "env", stand_in_libraries)
    project = Project(folder, f"-DPython_EXECUTABLE={torch.python}", env=WITH_RUNPATH)
    return project.write("torch_add_extension(e SOURCES plain.cpp)").make().build_dir


def raw_load(torch, library, env=None):
    return torch.run(f"import torch; torch.ops.load_library('{library}')", "", env=env)


@pytest.mark.parametrize(
    ("spelling", "allows"),
    [
        ("{}", True),
        ("glibc,{}", True),
        ("{};glibc", True),
        ("glibc {}\r\n", True),
        ("['glibc', '{}']", True),
        ("glibc:{}|x", True),
        ("“{}”", True),
        ("no-{}", False),
        ("{}2", False),
        ("glibc", False),
    ],
)
@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_every_reader_of_the_allow_list_agrees(built, stand_in, project_on, spelling, allows, case):
    env = {"TORCH_EXTENSION_ALLOW": case(spelling.format("cxx11-abi"))}
    torch = stand_in(abi=0)
    project = project_on(torch, env=env).write(
        "torch_add_extension(e SOURCES plain.cpp)\nadd_compile_definitions(_GLIBCXX_USE_CXX11_ABI=1)"
    )
    verdicts = {
        "CMake": "CMake Error" not in project.configure(status=(0, 1)),
        "loader": "RuntimeWarning" in torch.run("import e", built, env=env, status=(0, 1)),
        "guard": raw_load(torch, built / "libe.so", env).startswith("warning"),
        "doctor": not codes(doctor(built / "libe.so", "--python", torch.python, env=env)),
    }
    assert verdicts == dict.fromkeys(verdicts, allows)


@pytest.mark.parametrize(
    ("name", "text", "version", "cuda"),
    [
        ("version.py", "__version__ = '2.12.0+cu130'\ncuda: Optional[str] = '13.0'\n", "2.12.0+cu130", "13.0"),
        ("version.py", '__all__ = ["__version__", "cuda"]\r\n__version__="2.12.0.post1"\r\ncuda="12.8"\r\n', "2.12.0.post1", "12.8"),
        ("version.py", "__version__ = '2.12.0a0+git1'\ncuda = None\nhip = '6.2'\n", "2.12.0a0+git1", ""),
        ("build-version", "2.12.0+cpu\r\n", "2.12.0+cpu", ""),
    ],
)  # fmt: skip
def test_every_reader_of_torchs_files_agrees(built, stand_in, tmp_path, name, text, version, cuda):
    torch = stand_in(version="2.12.0", cuda=cuda or None)
    (torch.root / "version.py").unlink()
    (torch.root / name).write_bytes(text.encode())
    found = f"torch {version} ({torch.root})"

    project = Project(tmp_path, f"-DTorch_ROOT={torch.root}", "-DTORCH_EXTENSION_CUDA=OFF").write()
    assert f"torch {version} in {torch.root}" in project.configure()
    assert project.results()["TORCH_CUDA_VERSION"] == cuda
    load = f"import ctypes; ctypes.CDLL('{built}/libe.so')"
    assert found in torch.run(load, "", env={"LD_LIBRARY_PATH": torch.root / "lib"})
    (finding,) = json.loads(
        run(
            TORCHEXT,
            "explain",
            "--json",
            "--torch",
            torch.root,
            stdin="no kernel image is available",
            status=1,
        )
    )["findings"]
    assert f"{found}, {f'with CUDA {cuda}' if cuda else 'without CUDA'}" in finding["message"]


NOTE = """__asm__(".pushsection .note.{name}, \\"a\\", %note; .balign {align}; .long 2f - 1f, {size}, {type};"
  "1: .asciz \\"{owner}\\"; 2: .balign {align}; .fill {size}, 1, 65; .balign {align}; .popsection");
"""


@pytest.mark.parametrize(
    "other",
    [
        {"name": "torchext", "owner": "TorchExtensions", "size": 5, "type": 1, "align": 4},
        {"name": "torchext", "owner": "TorchExtension", "size": 1, "type": 9, "align": 4},
        {"name": "other", "owner": "A", "size": 3, "type": 2, "align": 8},
    ],
    ids=["a longer owner", "a later type", "a wider alignment"],
)
def test_every_reader_of_notes_steps_over_the_others(stand_in, project_on, other):
    torch = stand_in()
    project = project_on(torch).write("torch_add_extension(e SOURCES own.cpp)")
    registration = (
        "static int TORCH_LIBRARY_static_init_own; int* p = &TORCH_LIBRARY_static_init_own;"
    )
    write(project.source / "own.cpp", NOTE.format(**other) + registration)
    library = project.make().build_dir / "libe.so"
    assert fingerprint(library)["name"] == "e"

    spy = "import torch; torch._C._dispatch_library = lambda *given: print(given[1]); import e"
    assert torch.run(spy, project.build_dir) == "own\n"

    taken = 'extern "C" int aoti_torch_library_init_def() { return 1; } extern "C" void aoti_torch_delete_library_object() {}'
    torch.install(version="2.11.1")
    source = write(project.source / "taken.cpp", taken)
    run(
        "c++",
        "-shared",
        "-fPIC",
        source,
        "-Wl,-soname,libtorch_cpu.so",
        "-o",
        torch.root / "lib/libtorch_cpu.so",
    )
    assert "it holds TORCH_LIBRARY(own)" in raw_load(torch, library)


@pytest.mark.parametrize("scheme", ["--prefix", "--target", "--user"])
def test_every_part_of_the_pip_package_finds_the_others(package_wheel, tmp_path, scheme):
    prefix = tmp_path / "a préfix"
    base_python = f"{sys.base_prefix}/bin/python3"
    where = ["--user", "--break-system-packages"] if scheme == "--user" else [scheme, prefix]
    install = [TOOLS / "pip", "--python", base_python, "install", "--no-deps", "--ignore-installed"]
    run(*install, *where, package_wheel, env={"PYTHONUSERBASE": prefix})
    (package,) = prefix.rglob("torch_extension_cmake")
    (tool,) = prefix.rglob("bin/torchext")
    expected = f"{prefix}/share/cmake/TorchExtension\n"

    script = f'include("{package}/Locate.cmake")\nmessage("${{_torchext_installed}}")'
    assert run("cmake", "-P", write(tmp_path / "locate.cmake", script)) == expected
    code = "from torch_extension_cmake._installation import prefix; print(prefix() / 'share/cmake/TorchExtension')"
    assert run(base_python, "-c", code, env={"PYTHONPATH": package.parent}) == expected
    assert run(tool, "--cmake-dir") == expected
    assert run(tool, "run", "--", shutil.which("printenv"), "PYTHONPATH") == f"{package}/_startup\n"


def test_the_cuda_flags_are_torchs(user):
    code = """from torch.utils.cpp_extension import COMMON_NVCC_FLAGS
from torch_extension_cmake._installation import rule
assert sorted(rule("CUDA_FLAGS").split()) == sorted(COMMON_NVCC_FLAGS), COMMON_NVCC_FLAGS"""
    user.run(code)
