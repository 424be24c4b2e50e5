"""Builds a source tree into a wheel, in a scratch environment that sees the user's torch."""

from __future__ import annotations

import configparser
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterable

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from .._compilers import host_compiler
from .._installation import PACKAGE, prefix
from .._tool import ToolError, ask
from .._wheels.toolkit import wants_cuda
from .pip import InstallError, Pip, StepError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_INSIDE = "import sys; sys.path[:] = filter(None, sys.path)\n" + Path(__file__).with_name(
    "inside.py"
).read_text("utf-8")
# What many a setup.py imports without declaring it. No other name from a log is ever installed.
_UNDECLARED = {
    **{
        name: name
        for name in [
            "numpy",
            "packaging",
            "psutil",
            "ninja",
            "Cython",
            "pybind11",
            "wheel",
            "setuptools_scm",
        ]
    },
    "pkg_resources": "setuptools<70",
}


def without_torch(requirements: Iterable[str]) -> list[str]:
    return [one for one in requirements if canonicalize_name(Requirement(one).name) != "torch"]


class Builder:
    def __init__(self, python: str, pip: Pip, scratch: Path) -> None:
        self.users_python, self.pip, self.scratch = python, pip, scratch
        subprocess.run([python, "-I", "-m", "venv", "--without-pip", scratch / "env"], check=True)
        self.python = str(scratch / "env/bin/python")
        self.users = json.loads(
            subprocess.check_output([python, "-c", _INSIDE, "describe"]).splitlines()[-1]
        )
        # No step may replace torch, or the libraries that it was installed with.
        self.constraints = scratch / "constraints.txt"
        self.constraints.write_text(
            "".join(f"{name}=={version}\n" for name, version in self.users["pinned"].items())
        )

    def build(self, source: Path) -> Path:
        (site,) = self.scratch.glob("env/lib/python*/site-packages")
        lines = [f"import site; site.addsitedir({folder!a})\n" for folder in self.users["sites"]]
        (site / "users_packages.pth").write_text("".join(lines))
        env = self._environment(source)
        settings = source / "pyproject.toml"
        system = (
            tomllib.loads(settings.read_text("utf-8")).get("build-system", {})
            if settings.is_file()
            else {}
        )
        # torch's builder needs setuptools whatever the backend.
        self._require(["setuptools", *system.get("requires", ["wheel"])])
        added: set[str] = set()
        while True:
            try:
                return self._build_wheel(source, system, env)
            except StepError as error:
                missing = re.findall(
                    r"No module named '(\w+)'|import name 'packaging' from '(pkg_resources)'",
                    error.output,
                )
                new = {
                    _UNDECLARED[name] for pair in missing for name in pair if name in _UNDECLARED
                } - added
                if not new:
                    raise
                added |= new
                self._require(sorted(new))

    def _environment(self, source: Path) -> dict[str, str]:
        folders = [os.path.dirname(python) for python in (self.python, self.users_python)]
        env = {
            **os.environ,
            # As under `torchext run`.
            "PYTHONPATH": f"{PACKAGE}/_startup:{os.environ.get('PYTHONPATH', '')}".rstrip(":"),
            "PATH": ":".join([*folders, os.environ.get("PATH", ""), f"{prefix()}/bin"]),
            "TORCHEXT_ONE_OFF": "1",  # No rebuild will follow, so nothing is precompiled.
            "TORCHEXT_INTERFACE": "setup.py",
        }
        if (source / "build").exists():
            env["DIST_EXTRA_CONFIG"] = self._fresh_build_folder()
        asking = {**os.environ, "CUDAHOSTCXX": host_compiler(), "TORCHEXT_INTERFACE": "setup.py"}
        try:
            toolkit = ask(
                "toolkit", *["--install"] * wants_cuda(source), python=self.users_python, env=asking
            )
        except ToolError as error:
            raise InstallError(
                str(error) or "it has CUDA sources, and there is no toolkit"
            ) from None
        env["TORCHEXT_MEND_FLAGS"] = json.dumps(
            [toolkit["torch_standard"], toolkit["architectures"]]
        )
        if toolkit["folder"] and wants_cuda(source):
            env["CUDA_HOME"] = toolkit["folder"]
            env["PATH"] += f":{toolkit['folder']}/bin"
            # Else many packages leave CUDA out where no GPU is visible.
            env.setdefault("FORCE_CUDA", "1")
        return env

    def _fresh_build_folder(self) -> str:
        """A settings file for setuptools, which would reuse what it built for another torch."""
        settings = configparser.RawConfigParser()
        settings.read(os.environ.get("DIST_EXTRA_CONFIG", ""))
        settings.read_dict({"build": {"build_base": f"{self.scratch}/build".replace("%", "%%")}})
        with open(self.scratch / "setuptools.cfg", "w") as file:
            settings.write(file)
        return file.name

    def _require(self, requirements: Iterable[str]) -> None:
        if wanted := without_torch(requirements):
            command = self.pip.on(
                self.python,
                "install",
                "--no-user",
                f"--constraint={self.constraints}",
                *self.pip.index_options,
                "--",
                *wanted,
            )
            self.pip.run(
                f"providing {', '.join(sorted({Requirement(one).name for one in wanted}))}", command
            )

    def _build_wheel(self, source: Path, system: dict[str, Any], env: dict[str, str]) -> Path:
        answer = self.scratch / "requirements.json"
        self.pip.run(
            "asking what its build needs",
            [self.python, "-c", _INSIDE, "requires", json.dumps(system), str(answer)],
            env,
            source,
        )
        self._require(json.loads(answer.read_text()))
        # pip's cache knows nothing of torch, and may hold a wheel for another.
        options = [
            "--verbose",
            "--no-deps",
            "--no-build-isolation",
            "--no-cache-dir",
            f"--wheel-dir={self.scratch}/wheel",
        ]
        self.pip.run(
            "building",
            self.pip.on(self.python, "wheel", *options, *self.pip.build_options, "."),
            env,
            source,
        )
        return next(self.scratch.glob("wheel/*.whl"))
