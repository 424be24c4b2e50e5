"""Lean headers give the same program on a real torch, and the comparison can tell if they do not."""

import shutil

import pytest

from support import ROOT, TORCHEXT, run, write
from support.lean_comparison import compare
from support.proof import commands_for, differences, module_of
from support.same_program import HOST_FLAGS, difference


@pytest.fixture(scope="module")
def weakened(tmp_path_factory):
    """A tool that forgets that the user's calls find functions by their arguments."""
    folder = tmp_path_factory.mktemp("weakened")
    for part in ["src", "cmake", "templates"]:
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "CMakeLists.txt", folder)
    rule = folder / "src/compile/lean/reach.cpp"
    test = "&& !is_hidden &&"
    assert rule.read_text().count(test) == 1
    write(rule, rule.read_text().replace(test, f"{test} context.unit->origin != Origin::kUser &&"))
    run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja")
    run("cmake", "--build", folder / "build")
    return folder / "build/torchext"


def test_the_comparison_finds_a_difference_only_under_a_weakened_rule(
    torch_python, weakened, tmp_path
):
    body = module_of([ROOT / "tests/traps/argument_lookup.cpp"])
    commands = commands_for(
        tmp_path, body, f"-DPython_EXECUTABLE={torch_python}", "-DTORCH_EXTENSION_CUDA=OFF"
    )
    assert differences(commands) == {}
    (found,) = differences(commands, weakened).values()
    assert ", used by " in found


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_generated_programs_are_the_same_lean_and_whole(compiler):
    outcome = compare(TORCHEXT, compiler, 200)
    assert outcome.different == []
    assert outcome.pruned > 180 and outcome.fell_back < 20 and outcome.shared > 10


def test_generated_programs_differ_under_a_weakened_rule(weakened):
    assert compare(weakened, "g++", 200).different


def test_the_comparison_sees_a_lost_noexcept(tmp_path):
    source = "void outside();\nstatic void inside() { outside(); }\nvoid f() %s { inside(); }\n"
    objects = [tmp_path / "with.o", tmp_path / "without.o"]
    for path, specifier in zip(objects, ["noexcept", ""]):
        run("g++", *HOST_FLAGS, "-c", "-xc++", "-", "-o", path, stdin=source % specifier)
    assert "the handlers of" in difference(*objects)
