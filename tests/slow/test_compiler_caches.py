"""ccache, sccache and distcc behind the launcher, and nvcc's share of it, with a made-up torch."""

import json
import os
import re
import shutil
import socket
import subprocess
import time

import pytest

from support import NVCC, TORCHEXT, needs_nvcc, nvcc_release, run, write
from support.project import Project

# No full compile gets past the unused function.
HEADER = "namespace at { inline int one() { return 1; } inline void unused() { static_assert(false); } }\n"
SOURCE = "#include <torch/extension.h>\nint {}() {{ return at::one(); }}\n"
BODY = "torch_add_extension(e NO_TESTS SOURCES user.cpp CUDA_SOURCES user.cu CUDA_ARCHITECTURES 8.0 9.0)"


@pytest.fixture
def build(stand_in, tmp_path):
    """Builds the same sources in a new folder."""
    torch = stand_in(cuda=nvcc_release() if NVCC else None)
    write(torch.root / "include/torch/extension.h", HEADER)
    write(tmp_path / "source/user.cpp", SOURCE.format("on_host"))
    write(tmp_path / "source/user.cu", SOURCE.format("in_cuda") + "__global__ void kernel() {}\n")

    def make(name, launcher, env, languages=("CXX", "CUDA")):
        options = [f"-DCMAKE_{language}_COMPILER_LAUNCHER={launcher}" for language in languages]
        project = Project(
            tmp_path / name,
            f"-DPython_EXECUTABLE={torch.python}",
            *options,
            source=tmp_path / "source",
            env=env,
        )
        project.write(BODY).configure()
        return project.build()

    return make


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_ccache_hits_in_another_folder_from_a_shared_cache(build, tmp_path, compiler):
    shared = {"CXX": compiler, "CCACHE_REMOTE_STORAGE": f"file:{tmp_path}/shared"}
    for name in ["first", "second"]:
        log = tmp_path / f"{name}.log"
        build(
            name,
            "ccache",
            {**shared, "CCACHE_DIR": tmp_path / f"{name} cache", "CCACHE_STATSLOG": log},
        )
    results = dict(re.findall(r"# .*/(user\.\w+).*\n([^#]*)", log.read_text()))
    assert set(results) == ({"user.cpp", "user.cu"} if NVCC else {"user.cpp"})
    assert all(
        "cache_hit" in result and "remote_storage_" in result for result in results.values()
    ), results


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_sccache_hits_in_another_folder_after_a_restart(build, tmp_path, compiler):
    env = {"CXX": compiler, "SCCACHE_DIR": tmp_path / "shared", "SCCACHE_SERVER_PORT": free_port()}
    for name in ["first", "second"]:
        try:
            build(name, "sccache", env)
            statistics = json.loads(run("sccache", "--show-stats", "--stats-format=json", env=env))[
                "stats"
            ]
        finally:
            run("sccache", "--stop-server", env=env)
    hits = statistics["cache_hits"]["counts"]
    assert hits["C/C++"] >= 1
    assert not NVCC or hits["CUDA"] == 1


PASSES = """#include <torch/extension.h>
#ifndef __CUDA_ARCH__
int on_host() {{ return {} + MORE; }}
#endif
__global__ void kernel(int* x) {{
#if __CUDA_ARCH__ == 860
  *x = {};
#endif
}}
"""


@needs_nvcc
@pytest.mark.parametrize("engine", ["ccache", "env ccache", "sccache"])
def test_a_cache_sees_an_edit_that_only_one_pass_of_nvcc_does(tmp_path, engine):
    env = {
        "CCACHE_DIR": tmp_path,
        "SCCACHE_DIR": tmp_path / "s",
        "SCCACHE_SERVER_PORT": free_port(),
    }
    write(tmp_path / "torch/extension.h", "")
    codes = [f"-gencode=arch=compute_{number},code=compute_{number}" for number in (80, 86, 90)]

    def compiled(host, device, more=0):
        write(tmp_path / "a.cu", PASSES.format(host, device))
        options = [*codes, "-I.", f"-DMORE={more}", "--no-compress", "-c", "a.cu", "-o", "a.o"]
        command = ["launch", "--cuda", "--", *engine.split(), NVCC, *options]
        run(TORCHEXT, *command, cwd=tmp_path, env=env)
        return run("objdump", "-d", tmp_path / "a.o") + run("strings", tmp_path / "a.o")

    try:
        assert "0x1111" in compiled(0x1111, 3333)
        assert "0x2222" in compiled(0x2222, 3333)
        assert "0x2223" in compiled(0x2222, 3333, more=1)
        assert ", 4444;" in compiled(0x2222, 4444, more=1)
    finally:
        run("sccache", "--stop-server", env=env, status=(0, 2))


@pytest.fixture
def strings_in_object(tmp_path):
    """Compiles a.cu through ccache, whose links to compilers are on PATH as on Fedora."""
    (tmp_path / "links").mkdir()
    (tmp_path / "links/gcc").symlink_to(shutil.which("ccache"))
    env = {"CCACHE_DIR": tmp_path / "cache", "PATH": f"{tmp_path}/links:{os.environ['PATH']}"}

    def compile(*options, nvcc=NVCC):
        command = ["launch", "--cuda", "--", "ccache", nvcc, *options, "-c", "a.cu", "-o", "a.o"]
        run("timeout", 300, TORCHEXT, *command, cwd=tmp_path, env=env)
        return run("strings", tmp_path / "a.o")

    return compile


@needs_nvcc
def test_an_edit_during_a_compile_is_not_stored_for_the_text_before_it(strings_in_object, tmp_path):
    source = 'const char* text = "OLDTEXT";\n'
    edits = 'case "$*" in *" -c "*) sed -i s/OLD/NEW/ a.cu;; esac'
    nvcc = write(tmp_path / "nvcc", f'#!/bin/sh\n{edits}\nexec "{NVCC}" "$@"\n', executable=True)
    for _ in range(2):
        write(tmp_path / "a.cu", source)
        assert "OLDTEXT" in strings_in_object(nvcc=nvcc)


@needs_nvcc
def test_files_that_no_pass_shows_are_followed(strings_in_object, tmp_path):
    write(tmp_path / "a.cu", "void f() {}\n")
    for text, is_profiled in [("-O1", False), ("-O1 -Xcompiler -pg", True)]:
        write(tmp_path / "options", text)
        assert ("mcount" in strings_in_object("-optf", "options")) == is_profiled
    write(tmp_path / "a.cu", 'asm(".incbin \\"blob\\"");\n')
    for text in ["FIRSTBLOB", "SECONDBLOB"]:
        write(tmp_path / "blob", text)
        assert text in strings_in_object()


@needs_nvcc
def test_a_disabled_ccache_still_compiles(strings_in_object, tmp_path):
    write(tmp_path / "cache/ccache.conf", "disable = true\n")
    write(tmp_path / "a.cu", 'const char* text = "COMPILED";\n')
    assert "COMPILED" in strings_in_object()


@needs_nvcc
def test_ccache_serves_kernels_to_another_checkout_and_environment(stand_in, project_on, tmp_path):
    def build(name, *options, **settings):
        torch = stand_in(f"{name} env", cuda=nvcc_release())
        header = write(torch.root / "include/torch/extension.h", HEADER)
        log = tmp_path / f"{name}.log"
        env = {"CCACHE_DIR": tmp_path / "cache", "CCACHE_STATSLOG": log, **settings}
        project = project_on(torch, name, env=env)
        source = SOURCE.format("f") + "const char* file = __FILE__;\n__global__ void k() {}\n"
        write(project.source / "user.cu", source)
        project.write("torch_add_extension(e NO_TESTS SOURCES user.cu CUDA_ARCHITECTURES 8.0)")
        project.make("-DCMAKE_CUDA_COMPILER_LAUNCHER=ccache", *options)
        assert str(header) in run("ninja", "-C", project.build_dir, "-t", "deps")
        return "cache_hit" in log.read_text() if log.exists() else None

    assert (build("first"), build("second")) == (False, True)
    assert not build("other flags", NVCC_APPEND_FLAGS="--use_fast_math")
    # Line information holds the real paths.
    assert not any(build(name, "-DCMAKE_CUDA_FLAGS=-lineinfo") for name in ["third", "fourth"])


@needs_nvcc
@pytest.mark.parametrize(
    "env", [{"NVCC_CCBIN": "clang++"}, {"NVCC_PREPEND_FLAGS": "-O1 -ccbin=clang++"}]
)
def test_the_stand_in_runs_the_host_compiler_that_the_environment_names(tmp_path, env):
    if "clang++" not in run(NVCC, "--dryrun", "-E", "-x", "cu", "/dev/null", env=env):
        pytest.skip("this nvcc overrides that variable")
    write(tmp_path / "torch/extension.h", HEADER)
    write(tmp_path / "a.cu", "#include <torch/extension.h>\nconst char* text = __VERSION__;\n")
    settings = ["--cuda", "--lean", f"--torch-headers={tmp_path}/torch", "--"]
    command = [NVCC, "-isystem", tmp_path, "-c", "a.cu", "-o", "a.o"]
    run(TORCHEXT, "launch", *settings, *command, cwd=tmp_path, env=env)
    assert "Clang" in run("strings", tmp_path / "a.o")


def test_distcc_compiles_on_a_server(build, tmp_path):
    port = str(free_port())
    command = [
        "distccd",
        "--daemon",
        "--no-detach",
        "--log-stderr",
        "--log-level=info",
        "--enable-tcp-insecure",
    ]
    with (tmp_path / "log").open("w") as log:
        server = subprocess.Popen(
            [*command, "--listen=127.0.0.1", "--allow=127.0.0.1", "--port", port],
            stderr=log,
            env={"PATH": "/usr/bin", "TMPDIR": "/tmp"},
        )
    try:
        while "listening" not in (tmp_path / "log").read_text():
            assert server.poll() is None, (tmp_path / "log").read_text()
            time.sleep(0.05)
        env = {"DISTCC_HOSTS": f"127.0.0.1:{port}", "DISTCC_FALLBACK": 0, "DISTCC_DIR": tmp_path}
        build("first", "distcc", env, languages=["CXX"])
    finally:
        server.terminate()
        server.wait()
    assert re.search(r"COMPILE_OK.*user\.cpp", (tmp_path / "log").read_text())


@needs_nvcc
@pytest.mark.parametrize(
    ("env", "expected"),
    [({}, "--threads=2"), ({"NVCC_THREADS": 1}, ""), ({"NVCC_APPEND_FLAGS": "-t1"}, "-t1")],
)
def test_architectures_compile_in_parallel(tmp_path, env, expected):
    if not env and int(run("nproc")) < 2:
        pytest.skip("there is one core")
    nvcc = write(tmp_path / "nvcc", "#!/bin/sh\necho $NVCC_APPEND_FLAGS\n", executable=True)
    command = [
        nvcc,
        "--generate-code=arch=compute_80,code=sm_80",
        "-gencode",
        "arch=compute_90,code=sm_90",
        "-c",
        nvcc,
        "-o",
        tmp_path / "a.o",
    ]
    assert run(TORCHEXT, "launch", "--cuda", "--", *command, env=env).strip() == expected
