"""Precompiled headers, shared between files and projects, with a made-up torch."""

import os

import pytest

from support import TORCHEXT, run, write
from support.same_program import wait_until_precompiled

BALLAST = "".join(f"extern int a_name_that_makes_the_headers_large_{n};\n" for n in range(50000))
NUMBERS = range(100)
HEADER = f"""#include <ballast.h>
namespace at {{
struct Tensor {{ int dim() {{ return 4; }} }};
inline int first() {{ return 1; }}
inline int second() {{ return 2; }}
inline int pick(long) {{ return 8; }}
inline const char* file() {{ return __builtin_FILE(); }}
{"".join(f"inline int usual{n}() {{ return 0; }} inline int rare{n}() {{ return 0; }}" for n in NUMBERS)}
inline int usual() {{ return {"+".join(f"usual{n}()" for n in NUMBERS)}; }}
inline int heavy() {{ return {"+".join(f"rare{n}()" for n in NUMBERS)}; }}
inline void unused() {{ static_assert(false); }}
}}
#define DECLARE(name) static int name();
"""
# It logs what each compile's text uses.
COMPILER = """#!/bin/sh
for word; do case $word in *.lean.ii|*.rest.ii) echo "${word##*.o.}" >> compiles;; esac; done
exec g++ "$@"
"""


class Machine:
    def __init__(self, folder):
        self.folder, self.include, self.count = folder, folder / "include", 0
        self.cache = folder / "a cache/torchextension/headers"
        self.env = {"XDG_CACHE_HOME": folder / "a cache", "TORCH_EXTENSION_CACHE_MB": 1000}
        write(self.include / "ballast.h", BALLAST + "#pragma pack(push, 1)\n")
        write(self.include / "torch/extension.h", "#pragma once\n" + HEADER)
        self.compiler = write(folder / "g++", COMPILER, executable=True)

    def build(self, expression, *flags, start="", launcher=(), project=None):
        """In a new project: what the expression gives, and the texts that were compiled."""
        self.count += 1
        project = self.folder / (project or f"project é {self.count}")
        source = write(
            project / "user.cpp",
            "// Its own licence\n" * self.count
            + f"#include <torch/extension.h>\n{start}\n"
            + f'extern "C" int printf(const char*, ...);\nint main() {{ printf("%d", int(at::usual() + {expression})); }}\n',
        )
        log = write(project / "compiles", "")
        (project / "a.o").unlink(missing_ok=True)
        settings = [f"--lock={project}/lock", f"--torch-headers={self.include}/torch"]
        options = [f"-ffile-prefix-map={project}/=", "-isystem", self.include, *flags]
        command = [*launcher, self.compiler, *options, "-o", "a.o", "-c", source]
        self.output = run(
            TORCHEXT, "launch", "--lean", *settings, "--", *command, cwd=project, env=self.env
        )
        wait_until_precompiled(project / "lock")
        run("g++", "a.o", cwd=project)
        self.object = project / "a.o"
        return int(run(project / "a.out")), log.read_text().split()

    def entries(self):
        return sorted(self.cache.glob("*.gch"))


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    assert machine.build("at::first()") == (1, MISS)
    return machine


HIT, MISS = ["rest.ii"], ["lean.ii"]


def test_another_project_uses_them_if_they_hold_all_that_it_needs(machine):
    entries = machine.entries()
    packed = "[] { struct Packed { char c; int i; }; return sizeof(Packed); }()"
    assert machine.build(packed, start="#include <torch/extension.h>") == (5, HIT)
    assert machine.build("at::Tensor().dim()") == (4, HIT)
    assert machine.build("at::first()", start="DECLARE(own)") == (1, HIT)
    assert machine.build("__LINE__") == (machine.count + 4, HIT)
    assert machine.entries() == entries

    # Without at::pick this would still compile, and call the other overload.
    overload = "int pick(...) { return 9; } using namespace at;"
    assert machine.build("pick(1L)", start=overload) == (8, MISS)
    assert len(machine.entries()) == 1
    assert machine.build("at::first() + at::pick(1)") == (9, HIT)


def test_other_headers_options_or_compilers_get_their_own(machine):
    header = machine.include / "torch/extension.h"
    write(header, header.read_text().replace("return 1;", "return 7;"))
    assert machine.build("at::first()") == (7, MISS)
    assert machine.build("at::first()", "-fshort-enums") == (7, MISS)
    os.utime(machine.compiler, (0, 0))
    assert machine.build("at::file()[0]") == (ord("/"), MISS)
    renamed = f"-fmacro-prefix-map={machine.include}=x"
    assert machine.build("at::file()[0]", renamed) == (ord("x"), MISS)


def test_debug_information_names_the_file_that_uses_them(tmp_path):
    machine = Machine(tmp_path)
    machine.build("at::first()", "-g", "-O1")
    assert machine.build("at::first()", "-g", "-O1", project="second") == (1, HIT)
    text = run("readelf", "--debug-dump=info", machine.object)
    assert "user.cpp" in text and "project é" not in text and "<headers>" not in text


def test_those_of_a_heavy_file_are_kept_apart(tmp_path):
    machine = Machine(tmp_path)
    machine.build("at::heavy() + at::first()")
    assert machine.build("at::first()") == (1, MISS)
    assert len(machine.entries()) == 2


def test_damage_heals(machine):
    (entry,) = machine.entries()
    entry.write_bytes(b"damaged")
    assert machine.build("at::first()") == (1, HIT + MISS)
    assert machine.build("at::first()") == (1, HIT)

    selection = entry.with_suffix(".gch.selection")
    selection.write_text("1" * selection.stat().st_size)
    overload = "int pick(...) { return 9; } using namespace at;"
    assert machine.build("pick(1L)", start=overload) == (8, MISS)


def test_the_one_used_longest_ago_goes_first(machine):
    (first,) = machine.entries()
    machine.env["TORCH_EXTENSION_CACHE_MB"] = first.stat().st_size * 5 // 2**21
    machine.build("at::first()", "-O1")
    for path in machine.cache.glob("*.gch*"):
        os.utime(path, (1, 1) if path.name.startswith(first.name) else (2, 2))
    assert machine.build("at::first()") == (1, HIT)
    machine.build("at::first()", "-O2")
    assert len(machine.entries()) == 2 and first in machine.entries()


def test_a_one_off_install_uses_them_but_makes_none(machine):
    entries = machine.entries()
    machine.env["TORCHEXT_ONE_OFF"] = 1
    assert machine.build("at::first()") == (1, HIT)
    assert machine.build("at::second()") == (2, MISS)
    assert machine.entries() == entries


def test_ccache_uses_them_after_a_miss_and_stores_the_result(machine, tmp_path):
    machine.env["CCACHE_DIR"] = tmp_path / "ccache"
    for expected in [HIT, []]:
        machine.count = 0
        assert machine.build("at::first() + 2", launcher=["ccache"], project="p") == (3, expected)

    prefix = write(tmp_path / "farm", f'#!/bin/sh\ntouch "{tmp_path}/sent"; exec "$@"\n', True)
    run("ccache", "--set-config", f"prefix_command={prefix}", env=machine.env)
    assert machine.build("at::first() + 3", launcher=["ccache"]) == (4, MISS)
    assert (tmp_path / "sent").exists()


def test_a_precompile_that_fails_is_not_repeated(tmp_path):
    machine = Machine(tmp_path)
    fails = f'case "$*" in *c++-header*) echo >> "{tmp_path}/tries"; exit 1;; esac\n'
    write(machine.compiler, COMPILER.replace("exec g++", fails + "exec g++"))
    for _ in range(2):
        assert machine.build("at::first()") == (1, MISS)
    assert (tmp_path / "tries").read_text() == "\n" * 2  # the wide selection and its own


def test_a_killed_precompile_leaves_nothing_that_is_used(tmp_path):
    machine = Machine(tmp_path)
    dies = 'case "$*" in *c++-header*) for last; do :; done; echo half > "$last"; kill -9 $PPID; exit;; esac\n'
    write(machine.compiler, COMPILER.replace("exec g++", dies + "exec g++"))
    for _ in range(2):
        assert machine.build("at::first()") == (1, MISS)
    assert (machine.cache / "draft").exists() and not machine.entries()
