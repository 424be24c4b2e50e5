"""The pip package, and new virtual environments that hold it."""

import fcntl
import os
import re
import venv
import zipfile
from pathlib import Path

from support import ENVS, ROOT, run

TOOLS = ENVS / "tools/bin"
SITE = "import sysconfig; print(sysconfig.get_path('platlib'))"


def build_wheel_once(folder):
    """`folder` is shared by all of pytest's workers."""
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not list(folder.glob("*.whl")):
            run(TOOLS / "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


class Environment:
    """It sees the packages of the interpreter `torch_of`, which spares it a download of torch."""

    def __init__(self, prefix, torch_of=None):
        if torch_of:
            run(torch_of, "-m", "venv", "--without-pip", prefix)
        else:
            venv.create(prefix, symlinks=True)
        self.prefix = prefix
        self.python = prefix / "bin/python"
        self.torchext = prefix / "bin/torchext"
        self.site = Path(run(self.python, "-c", SITE).strip())
        if torch_of:
            (self.site / "torch.pth").write_text(run(torch_of, "-c", SITE))

    def pip(self, *arguments, **options):
        return run(TOOLS / "pip", "--python", self.python, *arguments, **options)

    def install(self, *arguments, **options):
        self.pip("install", "--no-compile", *arguments, **options)
        return self

    def run(self, code, **options):
        return run(self.python, "-W", "ignore", "-c", code, **options)

    def activated(self):
        return {"VIRTUAL_ENV": self.prefix, "PATH": f"{self.prefix}/bin:{os.environ['PATH']}"}

    def wheel_of(self, project, folder, **settings):
        self.pip(
            "wheel",
            "--no-deps",
            "--no-build-isolation",
            "--wheel-dir",
            folder,
            project,
            env=settings,
        )
        return next(folder.glob("*.whl"))


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def torch_requirements(wheel):
    (metadata,) = [data for name, data in contents(wheel).items() if name.endswith("/METADATA")]
    return re.findall("^Requires-Dist: torch(.*)", metadata.decode(), re.M)
