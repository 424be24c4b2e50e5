"""What `torchext install` runs inside another interpreter, which has none of this package.

It is passed with -c, since as a script it would see this folder's pip.py and build.py.
"""

import importlib
import json
import re
import sys
from importlib import metadata


def describe() -> None:
    """Print its folders of packages, and the versions of torch and of what torch comes with."""
    pinned: "dict[str, str]" = {}  # noqa: UP037
    for package in metadata.distributions():
        name = package.metadata["Name"] or ""
        if re.fullmatch(r"torch|(pytorch[-_])?triton|(nvidia|cuda)[-_][\w.-]+", name):
            pinned.setdefault(name, package.version)
    sites = [folder for folder in sys.path if folder.endswith("-packages")]
    print(json.dumps({"sites": sites, "pinned": pinned}))


def requires(build_system: str, answer: str) -> None:
    """Write what the backend of the project in this folder asks for, as PEP 517 has it."""
    system = json.loads(build_system)
    sys.path[:0] = system.get("backend-path", [])
    module, _, attribute = system.get(
        "build-backend", "setuptools.build_meta:__legacy__"
    ).partition(":")
    backend = importlib.import_module(module)
    for name in filter(None, attribute.split(".")):
        backend = getattr(backend, name)
    hook = getattr(backend, "get_requires_for_build_wheel", list)
    with open(answer, "w") as file:
        json.dump(hook(), file)


if __name__ == "__main__":
    describe() if sys.argv[1] == "describe" else requires(*sys.argv[2:])
