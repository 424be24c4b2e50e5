"""`load` and `load_inline`, on a real torch. Few sources include its headers."""

import json
import os
import pty
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import SOURCES, fingerprint, run, write
from support.docs import examples

PRELUDE = (
    "import json, os, torch\nfrom torch_extension_cmake.cpp_extension import load, load_inline\n"
)


@pytest.fixture
def settings(tmp_path):
    """A compiler that counts its compiles of the module, and waits while the file `hold` exists."""
    compiler = f"""#!/bin/sh
case "$*" in *-c*reporting_module*|*reporting_module*-c*) echo >>"{tmp_path}/compiles"
  while [ -e "{tmp_path}/hold" ]; do sleep 0.1; done;;
esac
exec c++ "$@"
"""
    shutil.copy(SOURCES / "reporting_module.cpp", tmp_path)
    return {
        "TORCH_EXTENSIONS_DIR": tmp_path / "jit",
        "CXX": write(tmp_path / "cxx", compiler, executable=True),
        "TORCH_EXTENSION_CACHE_MB": 0,
        "TORCH_NO_COMPILER_WRAPPER": 1,  # A compiler cache would hide compiles.
    }


@pytest.fixture
def python(user, settings, tmp_path):
    return lambda code, **options: user.run(PRELUDE + code, env=settings, cwd=tmp_path, **options)


def compiles(folder):
    return len((folder / "compiles").read_text())


LOAD = 'load("m", "reporting_module.cpp")'


def test_the_docs_example(user, tmp_path):
    code = "".join(examples("docs/cpp_extension.md", "python")) + "print(module.__file__)"
    library = user.run(code, env={"TORCH_EXTENSIONS_DIR": tmp_path}).splitlines()[-1]
    assert fingerprint(library)["kind"] == "module"


def test_sixteen_processes_get_one_build(python, tmp_path):
    code = f"""import multiprocessing
def ask(barrier, results):
    barrier.wait()
    results.put({LOAD}.value)
context = multiprocessing.get_context("fork")
shared = context.Barrier(16), context.Queue()
for _ in range(16):
    context.Process(target=ask, args=shared).start()
print([shared[1].get(timeout=300) for _ in range(16)])
"""
    assert python(code) == f"{['unset'] * 16}\n"
    assert compiles(tmp_path) == 1


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["python alone", "every process"])
def test_the_call_after_a_killed_build_succeeds(kill, user, settings, python, tmp_path):
    hold = write(tmp_path / "hold", "")
    env = {**os.environ, **{name: str(value) for name, value in settings.items()}}
    victim = subprocess.Popen(
        [user.python, "-c", PRELUDE + LOAD], env=env, cwd=tmp_path, start_new_session=True
    )
    while not (tmp_path / "compiles").exists():
        assert victim.poll() is None
        time.sleep(0.1)
    kill(victim.pid, signal.SIGKILL)
    victim.wait()
    hold.unlink()
    assert python(f"print({LOAD}.value)") == "unset\n"


def test_a_result_is_reused_until_an_input_changes(python, tmp_path):
    write(tmp_path / "include/value.h", '#define VALUE "first"')
    code = """
import subprocess
def value(**more):
    return load("m", ["reporting_module.cpp"], ["-include value.h"], extra_include_paths=["include"], **more).value
def edit(text, **date):
    open("include/value.h", "w").write(f'#define VALUE "{text}"')
    os.utime("include/value.h", **date)
print(value())
real, subprocess.Popen = subprocess.Popen, None
print(value())
subprocess.Popen = real
edit("second")
print(value())
edit("older", ns=(1, 1))
print(value())
torch.version.git_version = "another build"
print(value())
"""
    assert python(code).split() == ["first", "first", "second", "older", "older"]
    assert compiles(tmp_path) == 4


def test_flags_and_paths_keep_their_text(python, tmp_path):
    odd = """a b;c$d#e"f'g"""
    shutil.copy(SOURCES / "reporting_module.cpp", write(tmp_path / odd / "x", "").parent)
    code = f"""odd = {odd!r}
def value(flag): return load("m", odd + "/reporting_module.cpp", [flag, "-O1 -g"], build_directory=odd).value
print(json.dumps([value("-DVALUE=" + json.dumps(odd)), value(r'-DVALUE=\\"quoted\\"')]))"""
    assert json.loads(python(code)) == [odd, "quoted"]
    assert fingerprint(tmp_path / odd / "m.so")


def test_a_compile_error_shows_the_compilers_words_and_the_fix_builds(python):
    code = """
def inline(text): return load_inline("m", text, no_implicit_headers=True, is_python_module=False)
try:
    inline("int f() { return undeclared_name; }")
except RuntimeError as error:
    print(error)
print(inline("int f() { return 1; }"))
"""
    output = python(code)
    assert (
        "Error building extension 'm'" in output
        and "undeclared_name" in output
        and "error" in output
    )
    assert fingerprint(output.splitlines()[-1])["kind"] == "ops"


def test_a_program(python, tmp_path):
    write(tmp_path / "program.cpp", "int main() { return 7; }")
    run(
        python(
            'print(load("p", "program.cpp", is_python_module=False, is_standalone=True))'
        ).strip(),
        status=7,
    )


def test_inline_cuda(user, cuda_settings, tmp_path):
    if "TORCH_CUDA_ARCH_LIST" not in cuda_settings:
        pytest.skip("no toolkit suits this torch")
    code = 'print(load_inline("k", "", "__global__ void k() {}", no_implicit_headers=True, is_python_module=False))'
    library = user.run(
        PRELUDE + code, env={"TORCH_EXTENSIONS_DIR": tmp_path, **cuda_settings}
    ).strip()
    assert fingerprint(library)["cuda"]["architectures"] == ["sm_80", "compute_80"]


def test_bad_arguments_are_refused_before_any_build(python, tmp_path):
    code = """
for arguments in [("../up", "reporting_module.cpp"), ("m", "absent.cpp")]:
    try:
        load(*arguments)
    except (ValueError, FileNotFoundError) as error:
        print(error)
"""
    output = python(code)
    assert "cannot name an extension" in output and "absent.cpp of m does not exist" in output
    assert not (tmp_path / "jit").exists()


def test_progress_shows_on_a_terminal(user, settings, tmp_path):
    screen, terminal = pty.openpty()
    env = {**os.environ, **{name: str(value) for name, value in settings.items()}}
    subprocess.run(
        [user.python, "-c", PRELUDE + LOAD], env=env, cwd=tmp_path, stderr=terminal, check=True
    )
    assert b"Building m [1/" in os.read(screen, 1 << 16)


def test_it_takes_every_argument_of_torchs_and_hands_over_what_it_does_not_support(python):
    code = """import inspect
from torch.utils import cpp_extension as torchs
for ours in [load, load_inline]:
    assert set(inspect.signature(getattr(torchs, ours.__name__)).parameters) <= set(inspect.signature(ours).parameters)
torch.version.hip, torchs.load = "7.0", lambda **arguments: arguments
print(load("m", "a.cpp", verbose=True))
"""
    assert python(code).endswith("{'name': 'm', 'sources': 'a.cpp', 'verbose': True}\n")


def test_run_reroutes_jit_builds(user, settings, tmp_path):
    code = f"from torch.utils.cpp_extension import load; print({LOAD}.__file__)"
    output = run(user.torchext, "run", "--", user.python, "-c", code, env=settings, cwd=tmp_path)
    assert fingerprint(Path(output.splitlines()[-1]))


def test_what_is_taken_over_from_torchs_ways(python, tmp_path):
    write(tmp_path / "a b/x.a", "")
    write(tmp_path / "static/x.a", "")
    flags = {
        "-O3 -gencode arch=a,code=b": ["-O3", "-gencode", "arch=a,code=b"],
        "-DA=1 -include absent.h": ["-DA=1", "-include", "absent.h"],
        '-DA="x -y"': ['-DA="x -y"'],
        "-DA=unsigned int": ["-DA=unsigned int"],
        '-I"/opt/x y"': ["-I/opt/x y"],
        "-La b": [f"-L{tmp_path}/a b"],
        "-Wl,--whole-archive,static/x.a": [f"-Wl,--whole-archive,{tmp_path}/static/x.a"],
        "--cudart static": ["--cudart", "static"],
    }
    code = f"""from torch_extension_cmake._front_end import jit, target, torchs_cuda
from torch.utils.cpp_extension import COMMON_NVCC_FLAGS
COMMON_NVCC_FLAGS.remove("-D__CUDA_NO_HALF_OPERATORS__")
torch.cuda.device_count = lambda: 3
torch.cuda.get_device_capability = [(8, 6), (12, 1), (8, 6)].__getitem__
torch.cuda.get_arch_list = lambda: ["sm_80", "sm_90a", "compute_120"]
kernels = target.Target("k", "ops", ["k.cu"], {{"CUDA": []}}, [])
print(json.dumps([[jit._flags([flag]) for flag in {list(flags)}], torchs_cuda.edits_to_common_nvcc_flags(), torchs_cuda.settings_for_visible_gpus([kernels])]))"""
    assert json.loads(python(code).splitlines()[-1]) == [
        list(flags.values()),
        ["-U__CUDA_NO_HALF_OPERATORS__"],
        ["-DTORCH_CUDA_ARCH_LIST=8.6 12.0+PTX"],
    ]
