import os
import shutil

import pytest

from support import PREFIX, ROOT, nvcc_release, run
from support.packaging import Environment, build_wheel_once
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


@pytest.fixture(scope="session")
def package_wheel(tmp_path_factory, request):
    base = tmp_path_factory.getbasetemp()
    return build_wheel_once(
        (base.parent if hasattr(request.config, "workerinput") else base) / "wheel"
    )


@pytest.fixture(scope="session")
def user(package_wheel, torch_python, tmp_path_factory):
    """An environment, not activated, with a real torch and the pip package."""
    prefix = tmp_path_factory.mktemp("user") / "mon envé"
    return Environment(prefix, torch_python).install(package_wheel, "pytest", "setuptools")


@pytest.fixture(scope="session")
def cuda_settings(torch_python, tmp_path_factory):
    """For the environment: one architecture if a toolkit suits the real torch, else no CUDA."""
    probe = Project(tmp_path_factory.mktemp("probe"), f"-DPython_EXECUTABLE={torch_python}").write()
    probe.configure()
    has_cuda = probe.results()["CUDA_FOUND"] == "TRUE"
    return {"TORCH_CUDA_ARCH_LIST": "8.0+PTX"} if has_cuda else {"TORCH_EXTENSION_CUDA": "OFF"}
