"""`torchext toolkit`, with scripts for pip and conda. tests/matrix/test_bare_machine.py uses the real ones."""

import concurrent.futures
import json
import os
import re
import shutil
import signal
import subprocess
import time

import pytest

from support import TORCHEXT, needs_nvcc, run, write
from support.toolkits import compiler_too_new, nvcc_claiming

pytestmark = needs_nvcc

KERNEL = "torch_add_extension(e SOURCES kernel.cu CUDA_ARCHITECTURES 8.0)\n"
# Its last argument is the folder. It waits halfway for as long as the file `hold` exists.
FETCHER = """#!/bin/sh
case "$*" in *--version) exit ;; esac
for folder; do :; done
echo "$*" >> "{home}/calls"
mkdir -p "$folder/{inner}" && cp -r "{home}/ready/bin" "$folder/{inner}"
case "$*" in *gxx_impl*) ln -s "$(command -v g++)" "$folder/bin/x86_64-conda-linux-gnu-g++" ;; esac
while [ -e "{home}/hold" ]; do touch "{home}/holding"; sleep 0.02; done
exit $(cat "{home}/status" 2>/dev/null)
"""


class Machine:
    """Its torch is for a CUDA that no installed toolkit has."""

    def __init__(self, home, torch, cuda, client):
        self.home, self.torch = home, torch
        self.cache = home / "a cache/torchextension/toolkits"
        self.env = {
            "XDG_CACHE_HOME": home / "a cache",
            "PATH": f"{home}/bin:{home}/cmake:/usr/bin:/bin",
            "MAMBA_EXE": "",
            "CONDA_EXE": "",
        }
        (home / "cmake").mkdir()
        for name in ["cmake", "ninja"]:
            write(
                home / "cmake" / name,
                f'#!/bin/sh\nPATH="{os.environ["PATH"]}"; real=$(command -v {name}); PATH="{self.env["PATH"]}" exec "$real" "$@"\n',
                executable=True,
            )
        nvcc_claiming(f"{cuda}.1", home / "ready")
        if client:
            inner = "nvidia/cu" if client == "uv" else ""
            write(home / "bin" / client, FETCHER.format(home=home, inner=inner), executable=True)
        self.command = [TORCHEXT, "toolkit", "--python", torch.python]

    def toolkit(self, *options, status=0):
        return run(*self.command, *options, env=self.env, status=status)

    def calls(self):
        return (self.home / "calls").read_text().splitlines()


@pytest.fixture
def machine(stand_in, tmp_path):
    def make(cuda="12.4", client="micromamba"):
        return Machine(tmp_path, stand_in("an énv", cuda=cuda), cuda, client)

    return make


@pytest.mark.parametrize(
    ("cuda", "client", "wanted"),
    [("12.4", "micromamba", "cuda-version=12.4 "), ("19.1", "uv", "]==19.1.* ")],
)
def test_the_command_that_cmake_names_makes_the_build_work(
    machine, project_on, cuda, client, wanted
):
    machine = machine(cuda, client)
    packages = sorted(machine.torch.site.rglob("*"))
    project = project_on(machine.torch, env=machine.env).write(KERNEL)
    (command,) = re.findall("Run: (torchext toolkit --install .*)", project.refusal())
    assert not machine.cache.exists()
    assert command in machine.toolkit(status=1)

    folder = run("sh", "-c", f"'{TORCHEXT.parent}'/{command} 2>/dev/null", env=machine.env).strip()
    assert folder.startswith(f"{machine.cache}/") and wanted in machine.calls()[0]
    assert f"{folder}/bin/nvcc" in project.configure()
    assert machine.toolkit("--install") == f"{folder}\n" and len(machine.calls()) == 1
    assert sorted(machine.torch.site.rglob("*")) == packages


def test_a_compiler_that_nvcc_rejects_brings_one_from_conda(machine, project_on, tmp_path):
    machine = machine()
    machine.env["CUDAHOSTCXX"] = compiler_too_new(tmp_path / "g++-99")
    machine.toolkit("--install")
    assert ["gxx_impl" in call for call in machine.calls()] == [False, True]
    assert len(list(machine.cache.glob(".store/*"))) == 1
    project = project_on(machine.torch, env=machine.env).write(KERNEL)
    assert "does not work with" in project.configure()
    assert any(flag.endswith("-conda-linux-gnu-g++") for flag in project.flags("kernel.cu"))


@pytest.mark.parametrize(
    ("cuda", "client", "words"),
    [
        (
            "12.4",
            None,
            "Install micromamba or conda, and run this again. Or install NVIDIA's CUDA toolkit 12.4",
        ),
        ("11.8", "micromamba", "nothing here can fetch one. Install NVIDIA's CUDA toolkit 11.8"),
        ("12.4", "micromamba", "micromamba could not fetch one"),
    ],
)
def test_where_it_cannot_it_says_what_to_install_and_leaves_nothing(
    machine, tmp_path, cuda, client, words
):
    machine = machine(cuda, client)
    write(tmp_path / "status", "1")
    assert words in machine.toolkit("--install", status=2)
    assert [path.name for path in machine.cache.rglob("*") if path.name[0] != "."] == []


def test_a_killed_install_is_never_used_and_is_cleared_away(machine, tmp_path):
    machine = machine()
    hold = write(tmp_path / "hold", "")
    env = {name: str(value) for name, value in machine.env.items()}
    with subprocess.Popen(
        [*machine.command, "--install"], env=env, start_new_session=True
    ) as process:
        while not (tmp_path / "holding").exists():
            assert process.poll() is None
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    hold.unlink()
    assert list(machine.cache.glob(".store/*/bin/nvcc"))
    machine.toolkit(status=1)
    machine.toolkit("--install")
    assert len(list(machine.cache.glob(".store/*"))) == 1


def test_parallel_installs_fetch_once(machine):
    machine = machine()
    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda _: machine.toolkit("--install").splitlines()[-1], range(3)))
    assert len(set(answers)) == 1 and len(machine.calls()) == 1


def test_a_cpu_torch_needs_none(stand_in):
    error = run(TORCHEXT, "toolkit", "--install", "--python", stand_in().python, status=1)
    assert "is built without CUDA" in error


def test_doctors_table_says_whether_cuda_code_can_be_built(machine, tmp_path):
    machine = machine()
    script = '#!/bin/sh\ncase "$1" in *driver*) echo 580.1; echo 580.1 ;; *name*) echo "H100, 9.0" ;; *) echo 9.0 ;; esac\n'
    write(tmp_path / "bin/nvidia-smi", script, executable=True)
    doctor = [TORCHEXT, "doctor", "--python", machine.torch.python]
    last = run(*doctor, env=machine.env).splitlines()[-1]
    assert last.startswith("builds CUDA  no [") and "torchext toolkit --install" in last
    folder = machine.toolkit("--install").splitlines()[-1]
    assert json.loads(run(*doctor, "--json", env=machine.env))["machine"] == {
        "torch": "2.11.0, CUDA 12.4",
        "toolkit": f"12.4.1 ({folder})",
        "compiler": run(shutil.which("c++", path="/usr/bin"), "--version").splitlines()[0],
        "driver": "580.1",
        "GPUs": "H100, 9.0",
        "builds CUDA": "yes",
    }


def test_the_backend_asks_for_nvidias_wheels_only_where_it_must(machine, user, tmp_path):
    machine = machine("19.1", "uv")
    write(tmp_path / "project/csrc/main.cpp", "")
    write(tmp_path / "project/.venv/pyvenv.cfg", "")
    write(tmp_path / "project/.venv/lib/theirs.cu", "")

    def requirements(folder="pip-build-env-x", **env):
        code = f"import sys; sys.path.append({str(user.site)!r})\nfrom torch_extension_cmake._wheels.toolkit import *; print(toolkit_requirements())"
        env = {**machine.env, "PYTHONPATH": tmp_path / folder, **env}
        return run(machine.torch.python, "-c", code, cwd=tmp_path / "project", env=env)

    assert requirements() == "[]\n"
    write(tmp_path / "project/csrc/kernel.cu", "")
    assert re.fullmatch(r"\['cuda-toolkit\[nvcc,.*\]==19.1.\*'\]\n", requirements())
    assert requirements(TORCH_EXTENSION_CUDA="off") == requirements(folder="not-isolated") == "[]\n"
    machine.toolkit("--install")
    assert requirements() == "[]\n"
