"""Through each interface, a failed build ends with its cause, and following the advice mends it."""

import os
import re
import shutil

import pytest

from support import SOURCES, run, write
from support.toolkits import compiler_that_nvcc_takes, compiler_too_new

LISTS = """cmake_minimum_required(VERSION 4.4)
project(e CXX)
find_package(TorchExtension REQUIRED)
torch_add_extension(e SOURCES {sources} DESTINATION .)
target_compile_options(e PRIVATE {flags})
target_link_libraries(e PRIVATE {libraries})
"""
PYPROJECT = """[build-system]
requires = []
build-backend = "torch_extension_cmake.backend"
[project]
name = "e"
version = "1"
"""
SETUP = """from setuptools import setup
from torch_extension_cmake.cpp_extension import BuildExtension, {kind}
setup(name="e", packages=[], cmdclass={{"build_ext": BuildExtension}},
      ext_modules=[{kind}("e", {sources}, extra_compile_args={flags}, libraries={libraries})])
"""
JIT = """from torch_extension_cmake.cpp_extension import load
load("e", {sources}, extra_cflags={flags}, extra_cuda_cflags={flags}, extra_ldflags={libraries}, is_python_module=False, build_directory=".")
"""


@pytest.fixture(params=["cmake", pytest.param("pip", marks=pytest.mark.wide), "setup.py", "jit"])
def interface(request):
    return request.param


@pytest.fixture
def build(interface, user, cuda_settings, tmp_path):
    """Gives the last 15 lines of a build."""
    folder = shutil.copytree(SOURCES, tmp_path / "project")

    def run_build(
        source, name="own.cpp", flags=(), libraries=(), env=None, options=(), status=None
    ):
        write(folder / name, source)
        env = {**user.activated(), **cuda_settings, "TORCH_NO_COMPILER_WRAPPER": 1, **(env or {})}
        if name.endswith(".cpp"):
            env["TORCH_EXTENSION_CUDA"] = "OFF"
        elif "TORCH_EXTENSION_CUDA" in cuda_settings:
            pytest.skip("no toolkit suits this torch")
        shutil.rmtree(folder / "build", ignore_errors=True)
        lists = LISTS.format(sources=name, flags=" ".join(flags), libraries=" ".join(libraries))
        if interface == "cmake":
            write(folder / "CMakeLists.txt", lists)
            output = run(
                "sh",
                "-c",
                'cmake -B build -G Ninja "$@" && cmake --build build',
                "sh",
                *options,
                cwd=folder,
                env=env,
                status=status,
            )
        elif interface == "pip":
            write(folder / "CMakeLists.txt", lists)
            write(folder / "pyproject.toml", PYPROJECT)
            output = user.pip(
                "wheel",
                "--no-build-isolation",
                "--no-deps",
                ".",
                cwd=folder,
                env=env,
                status=status,
            )
        elif interface == "setup.py":
            kind = "CUDAExtension" if name.endswith(".cu") else "CppExtension"
            write(
                folder / "setup.py",
                SETUP.format(
                    kind=kind, sources=[name], flags=list(flags), libraries=list(libraries)
                ),
            )
            output = run(user.python, "setup.py", "build_ext", cwd=folder, env=env, status=status)
        else:
            code = JIT.format(
                sources=[name], flags=list(flags), libraries=[f"-l{one}" for one in libraries]
            )
            output = user.run(code, cwd=folder, env=env, status=status)
        run_build.lines = len(output.splitlines())
        return "\n".join(output.splitlines()[-15:])

    return run_build


def test_a_header_that_torch_removed_gets_its_replacement(build):
    end = build("#include <THC/THC.h>\n")
    assert "[old-source]: the source uses THC/THC.h" in end and "<ATen/cuda/CUDAContext.h>" in end


def test_a_standard_below_torchs_stops_before_the_errors_begin(build):
    end = build("#include <torch/extension.h>\n", flags=["-std=c++14"])
    assert "[old-source]: torch's headers need a later C++ standard" in end
    assert build.lines < 150


def test_an_architecture_that_nvcc_lacks_stops_the_configure(build):
    end = build("", "own.cu", flags=["-gencode=arch=compute_20,code=sm_20"])
    assert "[gpu-arch]: a -gencode or -arch flag asks for 2.0" in end


def test_a_library_that_the_linker_lacks(build):
    assert "[build-tools]: the linker does not find libnowhere.so" in build(
        "", libraries=["nowhere"]
    )


def test_the_advice_for_a_compiler_that_nvcc_rejects(build, interface, tmp_path):
    too_new = compiler_too_new(tmp_path / "g++-99")
    env = {"CUDAHOSTCXX" if interface in ("cmake", "pip") else "CC": too_new}
    (name,) = set(re.findall(r"Use (\S+)=<a compiler in that range>", build("", "own.cu", env=env)))
    fitting = compiler_that_nvcc_takes()
    if name.startswith("-D"):
        assert interface == "cmake"
        build("", "own.cu", env=env, options=[f"{name}={fitting}"], status=0)
    else:
        build("", "own.cu", env={**env, name: fitting}, status=0)


def test_the_advice_for_a_library_that_is_not_linked(build, interface):
    source = '#include <cuda.h>\nextern "C" int start() { return cuInit(0); }\n'
    pattern = {
        "setup.py": 'add "(cuda)" to libraries',
        "jit": 'add "-l(cuda)" to extra_ldflags',
    }.get(interface, r"link (CUDA::\w+)")
    (library,) = set(re.findall(pattern, build(source, "own.cu")))
    # Without a driver, a JIT call builds it and then cannot load it.
    end = build(
        source,
        "own.cu",
        libraries=[library],
        env={"LIBRARY_PATH": ""},
        status=(0, 1) if interface == "jit" else 0,
    )
    assert "Error building" not in end


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_the_cause_is_repeated_after_the_warnings_of_a_slower_compile(project):
    script = '#!/bin/sh\ncase "$*" in *slow.cpp*) n=0; until [ $((n += 1)) = 200 ] || [ -e CMakeFiles/TorchExtension/*.failure ]; do sleep 0.05; done; seq 40 ;; esac\nexec "$@"\n'
    slower = write(project.source / "slower", script, executable=True)
    write(project.source / "slow.cpp", "")
    write(project.source / "old.cpp", "void f() { AT_CHECK(true); }")
    project.write("torch_add_extension(e SOURCES old.cpp slow.cpp)").configure(
        f"-DCMAKE_CXX_COMPILER_LAUNCHER={slower}"
    )
    lines = project.build("-j2", status=1).splitlines()
    assert "Write TORCH_CHECK." in lines[-5:]


def test_an_ordinary_error_gets_no_finding(project):
    write(project.source / "own.cpp", "int f() { return undeclared; }")
    project.write("torch_add_extension(e SOURCES own.cpp)").configure()
    assert "]: " not in project.build(status=1)
