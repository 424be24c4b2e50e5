"""The compiler launcher, with a made-up torch of a few lines."""

import pytest

from support import fingerprint, write

HEADER = """namespace at {
inline int first() { return 1; }
inline int second() { return 2; }
#if !ALLOWS_FULL
inline void unused() { static_assert(false); }
#endif
// Nothing names it, so it is dropped, and its side effect on the compile goes with it.
template <class T> struct Reveal { friend auto operator-(T) { return 3; } };
struct Tag { friend auto operator-(Tag); };
inline void reveals() { Reveal<Tag>(); }
inline Tag tag() { return {}; }
}
"""
BODY = "torch_add_extension(e SOURCES user.cpp)\ntarget_compile_definitions(e PRIVATE ALLOWS_FULL=${FULL})\n"
FALLBACK = "user.cpp needs torch's full headers"


@pytest.fixture
def torch(stand_in):
    torch = stand_in()
    write(torch.root / "include/torch/extension.h", HEADER)
    return torch


def set_source(project, expression):
    write(
        project.source / "user.cpp",
        f'#include <torch/extension.h>\nextern "C" int value() {{ return {expression}; }}\n',
    )
    return project


def value(torch, project):
    return int(
        torch.run("import ctypes, e; print(ctypes.CDLL(e._LIBRARY).value())", project.build_dir)
    )


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_builds_follow_edits_of_the_source_the_headers_and_the_setting(
    torch, project_on, generator
):
    project = (
        set_source(project_on(torch, "a földer", generator=generator), "at::first()")
        .write(BODY)
        .make("-DFULL=0")
    )
    assert (value(torch, project), fingerprint(project.build_dir / "libe.so")["lean_headers"]) == (
        1,
        True,
    )
    set_source(project, "at::second()").build()
    assert value(torch, project) == 2
    write(torch.root / "include/torch/extension.h", HEADER.replace("return 2", "return 5"))
    project.build()
    assert value(torch, project) == 5
    assert "Building" not in project.build()
    project.configure("-DTORCH_EXTENSION_LEAN_HEADERS=OFF")
    assert "static assertion failed" in project.build(status=None)
    project.make("-DFULL=1")
    assert fingerprint(project.build_dir / "libe.so")["lean_headers"] is False


def test_a_failed_lean_compile_falls_back_and_is_remembered(torch, project_on, tmp_path):
    spy = write(
        tmp_path / "spy",
        '#!/bin/sh\necho "compiling $*" | grep -o "compiling\\|lean.ii"\nexec "$@"\n',
        executable=True,
    )
    project = set_source(project_on(torch), "-at::tag()").write(BODY)
    project.configure("-DFULL=1", f"-DCMAKE_CXX_COMPILER_LAUNCHER={spy}")
    output = project.build()
    assert (FALLBACK in output, "error" in output, value(torch, project)) == (True, False, 3)
    output = set_source(project, "at::first()").build()
    assert ("compiling" in output, "lean.ii" in output) == (True, False)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_users_error_appears_once_with_its_real_path(torch, project_on, compiler):
    project = set_source(project_on(torch, env={"CXX": compiler}), "at::third()").write(BODY)
    project.configure("-DFULL=1")
    output = project.build(status=None)
    assert output.count("error: ") == output.count(f"{project.source}/user.cpp:2:") == 1
    assert FALLBACK not in output


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_warnings_are_those_of_a_plain_compile(torch, project_on, compiler):
    project = project_on(torch, env={"CXX": compiler}).write(BODY)
    project.options += ["-DCMAKE_CXX_FLAGS=-Wall -Wextra", "-DFULL=1"]
    set_source(project, "[] { int idle; return 1; }()").configure()
    output = project.build()
    assert (output.count("warning: unused variable"), FALLBACK in output) == (1, False)
    write(
        project.source / "user.cpp",
        """#include <torch/extension.h>
    #define SAME(a, b) (a == b)
    int f(int n) { switch (n) { case 1: ++n;  // fall through
      default: if (SAME(n, n)) ++n; } return n; }""",
    )
    assert "warning:" not in project.build()


def test_a_rule_launcher_moves_behind_ours(torch, project_on):
    rule = "set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)\n"
    project = set_source(project_on(torch), "at::first()").write(rule + BODY)
    project.configure("-DFULL=0")
    commands = project.build("--verbose")
    assert commands.count("ccache /") == commands.count("-- ccache /") == 2


def test_a_compiler_in_another_language_is_treated_the_same(torch, project_on, tmp_path):
    """As GCC's German translation words it."""
    script = """#!/bin/bash
set -o pipefail
g++ "$@" 2>&1 | sed 's/warning:/Warnung:/' || exit
for word; do case $word in *.o.ii) sed -i 's/<command-line>/<Kommandozeile>/' "$word";; esac; done
echo "$*" >> "%s/calls"
"""
    compiler = write(tmp_path / "g++", script % tmp_path, executable=True)
    project = project_on(torch, env={"CXX": compiler}).write(BODY)
    source = "#include <torch/extension.h>\nint f(int n) { switch (n) { case 1: ++n;  // fall through\ndefault: ++n; } return n; }"
    write(project.source / "user.cpp", source)
    project.configure("-DCMAKE_CXX_FLAGS=-Wextra", "-DFULL=1")
    assert "Warnung" not in project.build()
    (lean,) = [call for call in (tmp_path / "calls").read_text().splitlines() if "lean.ii" in call]
    assert "ggc-min-heapsize" in lean
