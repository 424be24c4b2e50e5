"""Binaries that the package itself would never build."""

import re
import shutil

import pytest

from support import ENVS, run, write

SOURCE = """#include <stdio.h>
__attribute__((constructor)) static void announce(void) {{ puts("opened"); }}
__attribute__((section(".note.torchext"), aligned(4), used)) static const struct {{
  unsigned owner_size, content_size, type;
  char owner[16];
  unsigned char content[{size}];
}} note = {{15, {size}, 1, "TorchExtension", {{{content}}}}};
"""


def library_with_note(path, text):
    """A library that prints "opened" when loaded, with `text` as its fingerprint."""
    content = text.encode()
    source = SOURCE.format(size=len(content), content=",".join(map(str, content)))
    run("cc", "-shared", "-fPIC", write(path.with_suffix(".c"), source), "-o", path)
    return path


def shared_library(path, source, *flags, compiler="c++"):
    """Built by hand, with no fingerprint."""
    source_file = write(path.with_name(path.name + ".cpp"), source)
    run(compiler, "-shared", "-fPIC", source_file, "-Wl,--no-as-needed", *flags, "-o", path)
    return path


def needing_version(path, provider, version):
    """A library that needs a version of the system's `provider` that does not exist yet."""
    script = write(path.parent / "future/versions", f"{version} {{ global: from_the_future; }};")
    future = shared_library(
        path.parent / "future" / provider,
        'extern "C" void from_the_future() {}',
        "-nostdlib",
        f"-Wl,-soname,{provider},--version-script,{script}",
    )
    return shared_library(
        path,
        'extern "C" void from_the_future(); void f() { from_the_future(); }',
        future,
        compiler="cc",
    )


def calling(*symbols):
    """Source that needs these symbols, in their mangled spelling."""
    return "".join(
        f'void wanted_{n}() __asm__("{name}"); void user_{n}() {{ wanted_{n}(); }}\n'
        for n, name in enumerate(symbols)
    )


def cuobjdump_architectures(library):
    """The architectures that NVIDIA's own tool sees."""
    wheels = ENVS.glob("tools/lib/*/site-packages/nvidia/*/bin/cuobjdump")
    tool = next(wheels, None) or shutil.which("cuobjdump") or pytest.skip("there is no cuobjdump")
    found = re.findall(r"Fatbin (elf|ptx) code:\n=+\narch = sm_(\w+)", run(tool, "-all", library))
    return {("sm_" if kind == "elf" else "compute_") + name for kind, name in found}
