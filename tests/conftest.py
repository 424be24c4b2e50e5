import os
import shutil

import pytest

from support import PREFIX, ROOT, nvcc_release, run
from support.project import Project
from support.stand_in import StandIn, compile_libraries


def pytest_sessionstart(session):
    """Install the package once, then move it: every test uses the moved copy."""
    if hasattr(session.config, "workerinput"):
        return
    build, first_prefix = PREFIX.parent / "tool", PREFIX.parent / "first prefix"
    run("cmake", "-S", ROOT, "-B", build, "-G", "Ninja")
    run("cmake", "--build", build)
    run("cmake", "--install", build, "--prefix", first_prefix)
    shutil.rmtree(PREFIX, ignore_errors=True)
    first_prefix.rename(PREFIX)


@pytest.fixture(scope="session")
def stand_in_libraries(tmp_path_factory):
    return compile_libraries(tmp_path_factory.mktemp("libraries"))


@pytest.fixture
def stand_in(tmp_path, stand_in_libraries):
    """Makes a stand-in torch with the given facts."""

    def make(name="env", **facts):
        return StandIn(tmp_path / name, stand_in_libraries, **facts)

    return make


@pytest.fixture
def project_on(tmp_path):
    """Makes a project for a stand-in torch."""

    def make(torch, name="project", **settings):
        return Project(tmp_path / name, f"-DPython_EXECUTABLE={torch.python}", **settings)

    return make


@pytest.fixture
def project(stand_in, project_on):
    return project_on(stand_in())


@pytest.fixture
def cuda_torch(stand_in):
    """A stand-in torch that suits the nvcc on PATH."""
    return stand_in(cuda=nvcc_release())


@pytest.fixture
def cuda_project(cuda_torch, project_on):
    return project_on(cuda_torch)


@pytest.fixture(scope="session")
def torch_python():
    """An interpreter with a real torch."""
    if "TORCHEXT_TEST_PYTHON" not in os.environ:
        pytest.skip("TORCHEXT_TEST_PYTHON is not set; scripts/test.sh sets it")
    return os.environ["TORCHEXT_TEST_PYTHON"]
