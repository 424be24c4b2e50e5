"""A JIT or setup.py result always has the content of today's inputs, within a bounded cache."""

import re
from pathlib import Path

import pytest

from support import NVCC, ROOT, SOURCES, run, write
from support.packaging import Environment

PRELUDE = (
    "import ctypes, os, torch\nfrom torch_extension_cmake.cpp_extension import load, load_inline\n"
)
INLINE = """def value(name, number, **more):
    text = f'extern "C" int value() {{ return {number}; }}'
    return ctypes.CDLL(load_inline(name, text, is_python_module=False, no_implicit_headers=True, **more)).value()
"""
CHANGES = {
    "linker": "archive_named_by_l member_of_thin_archive",
    "headers": "hidden_header header_that_was_only_asked_for",
    "flags": "response_file file_that_the_assembler_reads other_compiler processor_behind_native",
    "dates": "same_size_and_date clock_that_steps_back",
    "failures": "truncated_result ninja_that_cannot_list_headers",
    "process": "module_forgotten users_own_module edit_undone",
}


@pytest.fixture
def here(tmp_path):
    return {"cwd": tmp_path, "env": {"TORCH_EXTENSIONS_DIR": tmp_path / "jit"}}


@pytest.mark.parametrize("kind", CHANGES)
def test_a_change_gives_a_new_result(kind, user, here):
    names = CHANGES[kind].split()
    if "edit_undone" in names and "True" in user.run(
        "import torch; print(torch.__version__ < '2.9')"
    ):
        names.remove("edit_undone")  # It is written for torch's stable headers.
    run(user.python, ROOT / "tests/support/jit_changes.py", *names, **here)


def test_random_steps_never_give_an_old_or_broken_result(user, tmp_path):
    output = run(user.python, ROOT / "tests/support/jit_walk.py", 1, 25, cwd=tmp_path)
    assert "25 right results" in output


def test_a_new_date_or_an_unrelated_file_builds_nothing(user, here, tmp_path):
    write(tmp_path / "main.cpp", "")
    code = """import shutil, subprocess
def build(): return load("m", "main.cpp", extra_include_paths=["."], extra_ldflags=[f"-Wl,-Map={os.getcwd()}/map"], is_python_module=False)
first, subprocess.Popen = build(), None
shutil.copy("main.cpp", "copy.cpp"), os.replace("copy.cpp", "main.cpp"), open("notes.txt", "w")
print(build() == first)"""
    assert user.run(PRELUDE + code, **here) == "True\n"


def test_the_cache_stays_within_its_limit_and_spares_other_files(user, here, tmp_path):
    others = [
        write(tmp_path / "jit" / name, "x" * 2**21)
        for name in ["m0/m0.so", f"m0/{'0' * 20}/result-mine"]
    ]
    here["env"]["TORCH_EXTENSION_CACHE_MB"] = 1
    code = "print([value(f'm{n % 3}', n) for n in range(5)])"
    assert user.run(PRELUDE + INLINE + code, **here) == "[0, 1, 2, 3, 4]\n"
    files = [path for path in (tmp_path / "jit").rglob("*") if path.is_file()]
    assert set(others) <= set(files)
    assert sum(path.stat().st_size for path in set(files) - set(others)) <= 2**20


def test_with_no_flock_and_no_hard_link_one_builds_and_a_dead_one_blocks_nobody(
    user, here, tmp_path
):
    run("cc", "-shared", "-fPIC", SOURCES / "plain_filesystem.c", "-o", tmp_path / "plain.so")
    here["env"]["LD_PRELOAD"] = tmp_path / "plain.so"
    code = """import glob, multiprocessing
def ask(number): return value("m", number, build_directory="out", verbose=True)
with multiprocessing.get_context("fork").Pool(4) as pool: print(pool.map(ask, [7] * 4))
open(glob.glob("out/*/")[0] + "baton", "w").close()
print([ask(8), ctypes.CDLL("out/m.so").value()])"""
    output = user.run(PRELUDE + INLINE + code, **here)
    assert "[7, 7, 7, 7]\n" in output and "[8, 8]\n" in output
    assert output.count("Build files have been written") == 2


SETUP = """import setuptools
from torch_extension_cmake.cpp_extension import *
module = CppExtension("m", ["reporting_module.cpp", "plain.cpp"], include_dirs=["local", "default"])
setuptools.setup(name="x", packages=[], ext_modules=[module], cmdclass={"build_ext": BuildExtension})
"""


@pytest.fixture
def setup_py(tmp_path):
    write(tmp_path / "setup.py", SETUP)
    write(tmp_path / "plain.cpp", "")
    write(tmp_path / "default/value.h", '#define VALUE "default"')
    module = (SOURCES / "reporting_module.cpp").read_text()
    write(tmp_path / "reporting_module.cpp", f'#include "value.h"\n{module}')

    def build(python, *options):
        """The module's value, and how many files were compiled."""
        log = run(python, "setup.py", "build_ext", "--inplace", *options, cwd=tmp_path)
        value = run(python, "-W", "ignore", "-c", "import torch, m; print(m.value)", cwd=tmp_path)
        return value.strip(), log.count("torchext launch") + log.count('torchext" launch')

    return build


def test_setup_py_compiles_what_changed_and_everything_when_forced(user, setup_py, tmp_path):
    assert setup_py(user.python) == ("default", 3)
    assert setup_py(user.python) == ("default", 0)
    run("touch", "-d", "2001-01-01", write(tmp_path / "default/value.h", '#define VALUE "earlier"'))
    assert setup_py(user.python) == ("earlier", 1)
    write(tmp_path / "local/value.h", '#define VALUE "local"')
    assert setup_py(user.python) == ("local", 3)
    assert setup_py(user.python, "--force") == ("local", 3)


def test_a_torch_that_is_swapped_behind_a_link_rebuilds(
    user, torch_python, package_wheel, setup_py, tmp_path
):
    """Two trees of links to the real torch, which differ in one header of their own."""
    real = run(
        torch_python,
        "-c",
        "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])",
    ).strip()
    other = Environment(tmp_path / "env", torch_python).install(package_wheel, "setuptools")
    (tmp_path / "default/value.h").write_text("#include <which.h>")
    for name in ["one", "two"]:
        (tmp_path / name).mkdir()
        run("cp", "--recursive", "--symbolic-link", real, tmp_path / name / "torch")
        for neighbour in Path(real).parent.glob("nvidia"):
            (tmp_path / name / "nvidia").symlink_to(neighbour)
        run(
            "touch",
            "-d",
            "2001-01-01",
            write(tmp_path / name / "torch/include/which.h", f'#define VALUE "{name}"'),
        )
    write(other.site / "a.pth", str(tmp_path / "current"))
    for name in ["one", "two"]:
        run("ln", "-sfn", name, tmp_path / "current")
        assert setup_py(other.python)[0] == name


@pytest.mark.wide
def test_a_new_archive_is_device_linked_again(user, cuda_settings, tmp_path):
    if "TORCH_CUDA_ARCH_LIST" not in cuda_settings or not NVCC:
        pytest.skip("no toolkit on PATH suits this torch")
    write(tmp_path / "k.cu", "__device__ int g(); __global__ void k(int* n) { *n = g(); }")
    flags = {"cxx": [], "nvcc": ["-rdc=true"], "nvcc_dlink": ["-dlink", f"-L{tmp_path}", "-lg"]}
    extension = f'CUDAExtension("m", ["k.cu"], libraries=["g"], library_dirs=["."], extra_compile_args={flags})'
    write(tmp_path / "setup.py", re.sub("CppExtension.*", extension, SETUP))
    linked = set()
    for number in [1, 2]:
        source = write(tmp_path / "g.cu", f"__device__ int g() {{ return {number}; }}")
        run(
            NVCC,
            "-lib",
            "-rdc=true",
            "-arch=sm_80",
            "-Xcompiler=-fPIC",
            source,
            "-o",
            tmp_path / "libg.a",
        )
        run(user.python, "setup.py", "build_ext", cwd=tmp_path, env=cuda_settings)
        linked.add(next(tmp_path.rglob("cmake_device_link.o")).read_bytes())
    assert len(linked) == 2
