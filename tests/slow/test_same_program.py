"""Lean headers give the same program on a real torch, and the comparison can tell if they do not."""

import shutil

from support import ROOT, run, write
from support.proof import commands_for, differences, module_of

MAIN = """#include "launcher/launch.h"
int main(int argc, char** argv) { return torchext::launch(torchext::CompileCommand({argv + 2, argv + argc})); }
"""


def weakened_launcher(folder):
    """One that forgets that the user's calls find functions by their arguments."""
    shutil.copytree(ROOT / "src", folder)
    rule = folder / "lean/reach.cpp"
    line = "uses.in_call) = true;"
    assert rule.read_text().count(line) == 1
    write(
        rule,
        rule.read_text().replace(line, "uses.in_call) |= viewpoint.unit->origin != Origin::kUser;"),
    )
    parts = [
        path
        for name in ["bytes", "text", "system", "lean", "launcher"]
        for path in sorted((folder / name).glob("*.cpp"))
    ]
    write(folder / "main.cpp", "".join(f'#include "{path}"\n' for path in parts) + MAIN)
    run("c++", "-std=c++17", f"-I{folder}", folder / "main.cpp", "-o", folder / "weakened")
    return folder / "weakened"


def test_the_comparison_finds_a_difference_only_under_a_weakened_rule(torch_python, tmp_path):
    body = module_of([ROOT / "tests/traps/argument_lookup.cpp"])
    commands = commands_for(
        tmp_path, body, f"-DPython_EXECUTABLE={torch_python}", "-DTORCH_EXTENSION_CUDA=OFF"
    )
    assert differences(commands) == {}
    (difference,) = differences(commands, weakened_launcher(tmp_path / "src")).values()
    assert ", used by " in difference
