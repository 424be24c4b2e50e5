"""Paths, and running commands."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tests/sources"
PREFIX = ROOT / "build/tests/moved préfix"
TORCHEXT = PREFIX / "bin/torchext"
ENVS = Path(os.environ.get("TORCHEXT_ENVS", Path.home() / ".cache/torchextension/envs"))
NVCC = shutil.which("nvcc")

needs_nvcc = pytest.mark.skipif(not NVCC, reason="nvcc is not on PATH")

# A developer's own settings must not decide a test.
SETTINGS = """TORCH_CUDA_ARCH_LIST CUDAARCHS CUDA_HOME CUDA_PATH CUDACXX CUDAHOSTCXX CUDAToolkit_ROOT
Torch_ROOT TORCH_ROOT Torch_DIR CMAKE_PREFIX_PATH CMAKE_BUILD_TYPE TORCH_EXTENSION_ALLOW CXXFLAGS
TORCH_EXTENSION_CUDA VIRTUAL_ENV CONDA_PREFIX PYTHONPATH CUDAFLAGS
TORCH_EXTENSION_LEAN_HEADERS MAX_JOBS NVCC_THREADS"""
# Tests leave the user's cache alone, and start no work that outlives them.
DEFAULTS = {"XDG_CACHE_HOME": ROOT / "build/tests/cache", "TORCH_EXTENSION_CACHE_MB": 0}


def run(*command, env=None, cwd=None, status=0, stdin=""):
    """The command's output. `status` is what it may exit with, or None for any failure."""
    inherited = {key: value for key, value in os.environ.items() if key not in SETTINGS.split()}
    result = subprocess.run(
        [str(part) for part in command],
        env={
            **inherited,
            **{key: str(value) for key, value in {**DEFAULTS, **(env or {})}.items()},
        },
        cwd=cwd,
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    statuses = status if isinstance(status, tuple) else (status,)
    as_expected = result.returncode != 0 if status is None else result.returncode in statuses
    assert as_expected, f"exit status {result.returncode} from {command}:\n{result.stdout}"
    return result.stdout


def inspect(library):
    return json.loads(run(TORCHEXT, "inspect", library, "--json"))


def fingerprint(library):
    return inspect(library)["fingerprint"]


def doctor(*arguments, env=None):
    return json.loads(run(TORCHEXT, "doctor", "--json", *arguments, env=env, status=(0, 1)))[
        "findings"
    ]


def explain(log, *arguments):
    return json.loads(run(TORCHEXT, "explain", "--json", *arguments, stdin=log, status=(0, 1)))[
        "findings"
    ]


def codes(findings, severity="error"):
    return [finding["code"] for finding in findings if finding["severity"] == severity]


def write(path, text, executable=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if executable:
        path.chmod(0o755)
    return path


def nvcc_release():
    return run(NVCC, "--version").split("release ")[1].split(",")[0]
