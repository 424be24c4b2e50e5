"""The tests <name>.load and <name>.cuda, for a torch with Python. See also smoke_test.cpp."""

from __future__ import annotations

import argparse
import ctypes
import importlib.machinery
import importlib.util
import os
import re
import subprocess
import sys

import torch


def load(arguments: argparse.Namespace) -> None:
    """Load the extension; if that fails, let doctor give the cause."""
    try:
        load_as_users_will(arguments)
    except (ImportError, OSError):
        subprocess.run([arguments.tool, "doctor", arguments.library, "--python", sys.executable])
        raise


def load_as_users_will(arguments: argparse.Namespace) -> None:
    if arguments.kind == "ops" and not arguments.loader:
        torch.ops.load_library(arguments.library)
        return
    expected = arguments.loader or arguments.library
    spec = importlib.machinery.PathFinder.find_spec(arguments.name, [os.path.dirname(expected)])
    if spec is None or spec.loader is None or spec.origin is None:
        sys.exit(
            f"{arguments.name} [missing-library]: Python does not find {expected}.\nRebuild it."
        )
    if os.path.realpath(spec.origin) != os.path.realpath(expected):
        sys.exit(
            f"{arguments.name} [stale-binary]: `import {arguments.name}` loads {spec.origin} "
            f"in place of {expected}.\nDelete it."
        )
    module = importlib.util.module_from_spec(spec)
    sys.modules[arguments.name] = module
    spec.loader.exec_module(module)


def registrations() -> dict[str, str]:
    """The dispatcher's description of every op."""
    return {op: torch._C._dispatch_dump(op) for op in torch._C._dispatch_get_all_op_names()}


def custom_class_methods() -> int:
    return len(torch._C._jit_get_custom_class_schemas())


def kernels(description: str) -> list[str]:
    keys = re.findall(r"^([A-Z]\w*)(?:\[alias\])?:", description, re.MULTILINE)
    return sorted(set(keys))


def check_load(arguments: argparse.Namespace) -> None:
    before, methods_before = registrations(), custom_class_methods()
    load(arguments)
    after = registrations()
    added = {op: kernels(text) for op, text in sorted(after.items()) if before.get(op) != text}
    for op, keys in added.items():
        print(f"{op}: {', '.join(keys) or 'no kernel'}")

    problems = []
    for wanted in arguments.rest:
        overloads = [op for op in added if wanted in (op, op.partition(".")[0])]
        if not overloads:
            problems.append(f"it does not register {wanted}")
        elif all("schema: (none)" in after[op] for op in overloads):
            problems.append(f"{wanted} has kernels but no schema")
        elif not any(added[op] for op in overloads):
            problems.append(f"{wanted} has no kernel")
    is_empty = not any(added.values()) and custom_class_methods() == methods_before
    if is_empty and arguments.kind == "ops" and not problems:
        problems.append("it registers no kernel")
    if problems:
        sys.exit(
            f"{arguments.name} [ops-missing]: {arguments.library} loads, "
            f"but {'; '.join(problems)}.\n"
            "Put the file that registers it in SOURCES, or in a torch_add_library."
        )
    print(f"{arguments.name} loads with torch {torch.__version__}.")


def check_cuda(arguments: argparse.Namespace) -> None:
    """Run the smoke kernel, then the rest of the command with the GPU's capability appended."""
    load(arguments)
    capability = ctypes.c_int()
    status = ctypes.CDLL(arguments.library).torchext_cuda_smoke_test(ctypes.byref(capability))
    if status:
        sys.exit(status)
    os.execv(arguments.rest[0], [*arguments.rest, str(capability.value)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--name", required=True)
    parser.add_argument("--kind", required=True, choices=["ops", "module"])
    parser.add_argument("--loader", required=True, help="empty under NO_LOADER")
    parser.add_argument("--tool", required=True, help="the path of torchext")
    parser.add_argument("library")
    parser.add_argument("test", choices=["load", "cuda"])
    parser.add_argument("rest", nargs=argparse.REMAINDER, help="ops to insist on, or a command")
    arguments = parser.parse_args()
    {"load": check_load, "cuda": check_cuda}[arguments.test](arguments)


if __name__ == "__main__":
    main()
