"""The front end adds no meaning: each difference from torch's own builder is listed here."""

import json
import os
import re
import shlex
import shutil

import pytest

from support import NVCC, SOURCES, fingerprint, run, write
from support.toolkits import compiler_that_nvcc_takes

MODULES = {"torch": "torch.utils.cpp_extension", "ours": "torch_extension_cmake.cpp_extension"}
SCRIPTS = {
    "jit": 'os.mkdir("out"); load("m", SOURCES, build_directory="out")',
    "setup.py": """kind = CUDAExtension if len(SOURCES) > 1 else CppExtension
setuptools.setup(name="x", packages=[], script_args=["build_ext"], ext_modules=[kind("m", SOURCES)], cmdclass={"build_ext": BuildExtension})""",
}

# Patterns of the macros and flags that only one builder has, and why that changes no program.
CHOSEN_MACROS = [
    "TORCHEXT_TORCH_ID",  # makes another torch recompile
    r"m_1_EXPORTS",  # CMake's own
    "_GLIBCXX_USE_CXX11_ABI|PYBIND11_(COMPILER_TYPE|STDLIB|BUILD_ABI)",  # torch's values
    "__OPTIMIZE__|__NO_INLINE__|__USE_EXTERN_INLINES.*|_BITS_STDIO_H|__isctype_f",  # -O3, where torch does not optimise
]
CHOSEN_FLAGS = [
    "-O3",
    "-f(function|data)-sections|-fvisibility-inlines-hidden",  # unused code is dropped
    "-fmacro-prefix-map=.*",  # __FILE__ of torch's headers and of inline sources is relative
    "-Xfatbin=-compress-all|-forward-unknown-to-host-compiler",
    r"-ccbin=.*/g(cc|\+\+)",  # nvcc's own default, named
]


def compile_commands(folder, builder):
    """For each of the user's sources."""
    (ninja,) = [path for path in folder.rglob("build.ninja") if "CMakeFiles" not in path.parts]
    if builder == "ours":
        entries = json.loads(ninja.with_name("compile_commands.json").read_text())
    else:
        entries = json.loads(
            run("ninja", "-t", "compdb", "compile", "cuda_compile", cwd=ninja.parent)
        )
    commands = {
        os.path.basename(entry["file"]): shlex.split(entry["command"].replace("-c -c", "-c"))
        for entry in entries
    }
    return {
        name: commands[name] for name in ["reporting_module.cpp", "kernel.cu"] if name in commands
    }


def options_of(command):
    """In one spelling, without what names the input, the output or the dependency file."""
    text = " ".join(word.replace(" ", "\0").strip("'") for word in command[1:])
    text = re.sub(
        r"(?<!\S)(-c|-o|-M[FT]|-x|--dependency-output) \S+|(?<!\S)(-M+D|--generate-dependencies\S*)",
        "",
        text,
    )
    text = re.sub(
        r"(-isystem|-I|-idirafter)[ =]?",
        "-I",
        re.sub(r'(-Xcompiler|--compiler-options)[ =]|"', "", text),
    )
    text = re.sub(
        r"--generate-code=(\S+),code=\[(\w+),(\w+)\]",
        r"-gencode=\1,code=\2 -gencode=\1,code=\3",
        text,
    )
    return [word.replace("\0", " ") for word in text.split()]


def macros_of(command, empty):
    program = [
        word for word in command if not re.fullmatch(r"-M+D|--generate-dependencies.*", word)
    ]
    for option in ["-c", "-o", "-MF", "-MT", "--dependency-output"]:
        if option in program:
            del program[program.index(option) : program.index(option) + 2]
    is_cuda = "nvcc" in command[0]
    output = run(
        *program,
        "-E",
        "-Xcompiler=-dM" if is_cuda else "-dM",
        empty.with_suffix(".cu" if is_cuda else ".cpp"),
    )
    return set(re.findall("^#define (.*)", output, re.M))


def default_include_folders():
    """The compiler ignores an -I that names one, as torch's does for an nvcc in /usr/local/bin."""
    output = run("c++", "-E", "-v", "-x", "c++", "/dev/null")
    return {os.path.realpath(folder) for folder in re.findall(r"^ (/\S+)$", output, re.M)}


def unchosen(differences, patterns):
    return sorted(one for one in differences if not re.fullmatch("|".join(patterns), one))


@pytest.mark.parametrize("interface", SCRIPTS)
def test_the_two_builders_macros_and_flags(interface, user, cuda_settings, tmp_path):
    sources = ["reporting_module.cpp", *["kernel.cu"] * ("TORCH_CUDA_ARCH_LIST" in cuda_settings)]
    env = {**cuda_settings, **user.activated(), "TORCH_NO_COMPILER_WRAPPER": 1}
    if len(sources) > 1 and NVCC:
        env["CXX"] = compiler_that_nvcc_takes().replace("/gcc", "/g++")  # Else torch refuses.
    commands = {}
    for builder, module in MODULES.items():
        folder = shutil.copytree(SOURCES, tmp_path / builder)
        code = f"import os, setuptools\nfrom {module} import *\nSOURCES = {sources}\n{SCRIPTS[interface]}"
        user.run(code, cwd=folder, env=env)
        commands[builder] = compile_commands(folder, builder)
    empty = write(tmp_path / "empty.cpp", "")
    write(tmp_path / "empty.cu", "")
    for source in sources:
        torchs, ours = (commands[builder][source] for builder in MODULES)
        macros = macros_of(torchs, empty) ^ macros_of(ours, empty)
        assert unchosen({re.match(r"\w+", macro)[0] for macro in macros}, CHOSEN_MACROS) == []
        flags = set(options_of(torchs)) ^ set(options_of(ours))
        assert unchosen(flags, [*CHOSEN_FLAGS, "-[DI].*"]) == []
        folders = [
            {os.path.realpath(flag[2:]) for flag in options_of(one) if flag[:2] == "-I"}
            for one in (torchs, ours)
        ]
        only_torchs = folders[0] - folders[1] - default_include_folders()
        assert [folder for folder in only_torchs if os.path.isdir(folder)] == []


def test_setup_py_finds_a_header_where_torchs_builder_does(user, tmp_path):
    """A folder of the extension's comes before torch's, and one in its flags after them."""
    write(tmp_path / "early/c10/util/env.h", "#define EARLY")
    write(tmp_path / "late/c10/macros/Export.h", "#error after torch's")
    write(tmp_path / "late/own.h", "")
    write(
        tmp_path / "m.cpp",
        "#include <c10/util/env.h>\n#include <c10/macros/Export.h>\n#include <own.h>\nint EARLY n;",
    )
    for module in MODULES.values():
        extension = f'CppExtension("m", ["m.cpp"], include_dirs=["{tmp_path}/early"], extra_compile_args=["-I{tmp_path}/late"])'
        code = f"""import setuptools\nfrom {module} import *
setuptools.setup(name="x", packages=[], script_args=["build_ext"], ext_modules=[{extension}], cmdclass={{"build_ext": BuildExtension}})"""
        user.run(code, cwd=tmp_path, env=user.activated())


PRAGMAS = """#include <ATen/Dispatch.h>
#include <cassert>
extern "C" int omp_get_num_threads();
void scale(void* data, long count, at::ScalarType type) {
#ifndef _OPENMP  // With OpenMP on, a pragma inside a macro's arguments does not compile.
  AT_DISPATCH_FLOATING_TYPES(type, "scale", [&] {
    auto* values = static_cast<scalar_t*>(data);
#pragma omp parallel for
    for (long i = 0; i < count; ++i) values[i] *= 2;
  });
#endif
}
extern "C" int threads() {
  int count = 0;
#pragma omp parallel num_threads(3) reduction(+ : count)
  ++count;
  return count;
}
extern "C" int asserts() { int count = 0; assert(++count); return count; }
"""


def test_pragmas_and_assertions_do_what_the_users_flags_say(user, tmp_path):
    write(tmp_path / "pragmas.cpp", PRAGMAS)
    code = f"""import ctypes
from {MODULES["ours"]} import load
for flags in [], ["-fopenmp"]:
    library = ctypes.CDLL(load("m", "pragmas.cpp", flags, is_python_module=False))
    print(library.threads(), library.asserts())"""
    assert user.run(code, cwd=tmp_path, env={"TORCH_EXTENSIONS_DIR": tmp_path}) == "1 1\n3 1\n"


INLINE = f"""import os, sys, torch
from {MODULES["ours"]} import load_inline
def build(cpp="", cuda=None, **more):
    print(load_inline("m", cpp, cuda, is_python_module=False, no_implicit_headers=True, verbose=True, **more))
"""


def test_the_compiler_may_have_a_launcher_and_torchs_cache_is_used(user, tmp_path):
    def output(before="", **env):
        cache = {"CCACHE_DIR": tmp_path / "ccache", "TORCH_EXTENSIONS_DIR": tmp_path / str(env)}
        return user.run(
            f"{INLINE}{before}\nbuild('static_assert(FROM_CXX);', extra_cflags=['-DFROM_CXX'] * ('CXX' not in os.environ))",
            env={**cache, **env},
        )

    through_ccache = f"-- {shutil.which('ccache')} /"
    as_version = "torch.__version__ = type(torch.__version__)('%s')\nfrom torch_extension_cmake._front_end import jit; jit.load_result = lambda *given: given"
    assert through_ccache in output(CXX="ccache g++ -DFROM_CXX", TORCH_NO_COMPILER_WRAPPER=1)
    assert through_ccache in output(as_version % "2.14.0")
    assert through_ccache not in output(as_version % "2.14.0", TORCH_NO_COMPILER_WRAPPER=1)
    assert through_ccache not in output(as_version % "2.13.0")


def test_the_toolkit_and_its_host_compiler_are_torchs_choice(user, cuda_settings, tmp_path):
    if "TORCH_CUDA_ARCH_LIST" not in cuda_settings or not NVCC:
        pytest.skip("no toolkit on PATH suits this torch")
    own = write(tmp_path / "own/bin/nvcc", f'#!/bin/sh\nexec "{NVCC}" "$@"\n', executable=True)
    write(tmp_path / "old/bin/nvcc", "#!/bin/sh\necho 'release 9.0, V9.0.1'\n", executable=True)
    script = f'#!/bin/sh\nexec {compiler_that_nvcc_takes()} -DFROM_HOST "$@"\n'
    host = write(tmp_path / "host/g++", script, executable=True)
    write(tmp_path / "include/from_inc_path.h", "")
    env = {**cuda_settings, "TORCH_EXTENSIONS_DIR": tmp_path / "jit", "CUDA_HOME": tmp_path / "old"}
    env |= {
        "NVCC_CCBIN": host,
        "CUDA_INC_PATH": tmp_path / "include",
        "TORCH_NO_COMPILER_WRAPPER": 1,
    }
    build = "build(cuda='#include <from_inc_path.h>\\nstatic_assert(FROM_HOST);')"
    chosen = f"import torch.utils.cpp_extension as torchs\ntorchs.CUDA_HOME = '{tmp_path}/own'\n"
    assert f"{own} (from torch's CUDA_HOME)" in user.run(INLINE + chosen + build, env=env)
    # One that does not suit this torch gives way to one that does.
    output = user.run(INLINE + build, env=env)
    assert "(from a search of PATH" in output and fingerprint(output.splitlines()[-1])["cuda"]
