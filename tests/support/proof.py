"""A project that holds many sources, only for their compile commands."""

from support import ROOT, TORCHEXT
from support.project import Project
from support.same_program import compare_all

TRAPS = sorted((ROOT / "tests/traps").glob("*.cpp"))
EXAMPLES = sorted((ROOT / "examples").glob("*/*.c[pu]*"))


def module_of(sources):
    paths = " ".join(f'"{source}"' for source in sources)
    return f"torch_add_extension(all_sources PYTHON_MODULE SOURCES {paths})\n"


def commands_for(folder, body, *options, source=None):
    project = Project(folder, "-DTORCH_CUDA_ARCH_LIST=9.0+PTX", *options, source=source)
    project.write(body).configure()
    return project.build_dir / "compile_commands.json"


def differences(commands, tool=TORCHEXT, cache=None):
    outcomes = compare_all(commands, tool, cache)
    assert outcomes
    return {source: outcome for source, outcome in outcomes.items() if outcome}
