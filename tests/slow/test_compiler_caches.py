"""ccache, sccache and distcc behind the launcher, and nvcc's share of it, with a made-up torch."""

import json
import re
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
