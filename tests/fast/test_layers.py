"""The lint of the layers finds each kind of fault, and the rules that it guards hold at run time."""

import shutil
import sys

import pytest

from support import ROOT, run, write

BASE = "cmake/Modules/base/Report.cmake"
PROBE = "cmake/Modules/torch/Probe.cmake"
PACKAGE = "python/torch_extension_cmake"


def function(body):
    return f"function(_torchext_added out)\n  {body}\nendfunction()\n"


FAULTS = [
    (BASE, function("_torchext_add_audit(x)"), "upward use: base/Report -> target/Audit"),
    (BASE, function("cmake_language(CALL _torchext_probe_cuda)"), "upward use: base/Report -> torch/Probe"),
    (BASE, function("_torchext_get_facts(torch_root)"), "upward use: base/Report -> torch/Probe"),
    (PROBE, function("_torchext_find_torch(x)"), "cycle: "),
    (PROBE, function("_torchext_no_such_function()"), "which nothing defines"),
    (PROBE, function("_torchext_get_facts(torch_verison)"), "torch_verison, which has no owner"),
    (PROBE, function("_torchext_set_facts(lean_headers)"), "lean_headers has two owners"),
    (PROBE, function("set(result 1 PARENT_SCOPE)"), "sets its caller's result"),
    (PROBE, function("return(PROPAGATE ${out} result)"), "sets its caller's result"),
    (PROBE, function('message("${from_above}")'), "reads from_above"),
    (PROBE, function("if(arg_SOURCES)\n  endif()"), "reads arg_SOURCES"),
    (PROBE, function("if(torch_cuda_version)\n  endif()"), "reads torch_cuda_version"),
    ("src/binary/symbol.cpp", '#include "diagnose/finding.h"', "upward use: binary/symbol -> diagnose/finding"),
    ("src/base/text.cpp", '#include "../cli/command.h"', "upward use: base/text -> cli/command"),
    ("src/base/text.cpp", '#include "base/child.h"', "cycle: "),
    ("src/diagnose/checks/openmp.cpp", '#include "diagnose/explain/match.h"', "cycle: "),
    ("src/other/new.cpp", '#include "base/text.h"', "other/new is in no layer"),
    (f"{PACKAGE}/_wheels/wheel.py", "from ..backend import build_wheel", "upward use: _wheels/wheel"),
    (f"{PACKAGE}/_front_end/paths.py", "from . import jit", "cycle: "),
]  # fmt: skip


def check_layers(root, status):
    return run(sys.executable, ROOT / "scripts/check_layers.py", root, status=status)


def test_the_checkout_passes():
    assert check_layers(ROOT, 0) == ""


@pytest.mark.parametrize(("path", "text", "words"), FAULTS)
def test_a_fault_is_named(tmp_path, path, text, words):
    for folder in ["cmake", "src", "python"]:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    file = tmp_path / path
    write(file, (file.read_text() if file.exists() else "") + f"\n{text}\n")
    assert words in check_layers(tmp_path, 1)


def test_an_unknown_fact_stops_the_configure(project):
    project.write("_torchext_get_facts(torch_version)\n_torchext_get_facts(torch_verison)")
    assert 'no fact "torch_verison"' in project.refusal()


@pytest.mark.parametrize(
    "declaration",
    [
        "int same() {{ return {}; }}",
        "constexpr int same[] = {{{}}};",
        "struct same final : std::string {{ int n = {}; }};",
        "template <typename T>\nstd::basic_string<T> same(T) {{ return {{{}}}; }}",
        "enum class same : char {{ k = {} }};",
    ],
)
def test_two_sources_of_the_tool_may_have_the_same_local_name(tmp_path, declaration):
    for name, text in {"a": declaration.format(1), "b": declaration.format(2), "c": ""}.items():
        source = f"#include <string>\nnamespace {{\n{text}\n}}\nint {name}() {{ return 0; }}\n"
        write(tmp_path / f"{name}.cpp", source)
    project = f"""cmake_minimum_required(VERSION 4.4)
    project(unity CXX)
    include("{ROOT}/src/Unity.cmake")
    add_library(all_three a.cpp b.cpp c.cpp)
    set_target_properties(all_three PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    add_to_unity_group(one a.cpp b.cpp c.cpp)"""
    write(tmp_path / "CMakeLists.txt", project)
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja")
    assert run("cmake", "--build", tmp_path / "build").count("Building CXX") == 2
