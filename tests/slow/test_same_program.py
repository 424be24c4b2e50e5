"""Lean headers give the same program on a real torch, and the comparison can tell if they do not."""

import shutil

import pytest

from support import ROOT, TORCHEXT, run, write
from support.lean_comparison import compare
from support.proof import commands_for, differences, module_of

MAIN = """int main(int argc, char** argv) {
  const torchext::Words words(argv + 2, argv + argc);
  return argv[1][0] == 'h' ? torchext::run_host_compiler(words) : torchext::launch(torchext::CompileCommand(words));
}
"""


@pytest.fixture(scope="module")
def weakened(tmp_path_factory):
    """A tool that forgets that the user's calls find functions by their arguments."""
    folder = shutil.copytree(ROOT / "src", tmp_path_factory.mktemp("weakened") / "src")
    rule = folder / "lean/reach.cpp"
    test = "&& !is_hidden &&"
    assert rule.read_text().count(test) == 1
    write(
        rule, rule.read_text().replace(test, f"{test} viewpoint.unit->origin != Origin::kUser &&")
    )
    parts = [
        path
        for name in ["bytes", "text", "system", "lean", "launcher"]
        for path in sorted((folder / name).glob("*.cpp"))
    ]
    write(folder / "main.cpp", "".join(f'#include "{path}"\n' for path in parts) + MAIN)
    run(
        "c++",
        "-std=c++17",
        '-DTORCHEXT_VERSION="0"',
        f"-I{folder}",
        folder / "main.cpp",
        "-o",
        folder / "weakened",
    )
    return folder / "weakened"


def test_the_comparison_finds_a_difference_only_under_a_weakened_rule(
    torch_python, weakened, tmp_path
):
    body = module_of([ROOT / "tests/traps/argument_lookup.cpp"])
    commands = commands_for(
        tmp_path, body, f"-DPython_EXECUTABLE={torch_python}", "-DTORCH_EXTENSION_CUDA=OFF"
    )
    assert differences(commands) == {}
    (difference,) = differences(commands, weakened).values()
    assert ", used by " in difference


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_generated_programs_are_the_same_lean_and_whole(compiler):
    outcome = compare(TORCHEXT, compiler, 200)
    assert outcome.different == []
    assert outcome.pruned > 180 and outcome.fell_back < 20


def test_generated_programs_differ_under_a_weakened_rule(weakened):
    assert compare(weakened, "g++", 200).different
