"""Every source that we know gives the same program with lean headers, on three torch versions.

TORCHEXT_MORE_SOURCES names a folder of further .cpp files to compare.
"""

import os
from pathlib import Path

import pytest
from cases import INPUTS, REAL

from support import ENVS
from support.proof import EXAMPLES, TRAPS, commands_for, differences, module_of

INSTALLS = {"pip-2.11": [], "pip-newest": [], "pip-2.5": [f"-DCUDAToolkit_ROOT={ENVS}/cuda-12"]}


def options(install):
    return [f"-DPython_EXECUTABLE={ENVS}/{install}/bin/python", *INSTALLS[install]]


@pytest.mark.parametrize("install", INSTALLS)
def test_traps_and_examples(install, tmp_path):
    more = sorted(Path(os.environ.get("TORCHEXT_MORE_SOURCES", tmp_path)).glob("*.cpp"))
    body = module_of([*TRAPS, *EXAMPLES, INPUTS / "op.cpp", *more])
    assert differences(commands_for(tmp_path, body, *options(install))) == {}


@pytest.mark.parametrize("install", INSTALLS)
def test_with_the_precompiled_headers_of_other_files(install, tmp_path):
    body = module_of([*sorted(INPUTS.glob("*.cpp")), *TRAPS])
    commands = commands_for(tmp_path, body, *options(install))
    assert differences(commands, cache=tmp_path / "cache") == {}


@pytest.mark.parametrize("install", INSTALLS)
def test_real_extensions(install, tmp_path):
    for name, case in REAL.items():
        case.copy_sources(tmp_path / "source" / name, ENVS / "sdists", ENVS / "pip-2.11/bin/python")
        (tmp_path / "source" / name / "CMakeLists.txt").write_text(case.cmake_calls())
    body = "".join(f"add_subdirectory({name})\n" for name in REAL)
    assert (
        differences(commands_for(tmp_path, body, *options(install), source=tmp_path / "source"))
        == {}
    )
