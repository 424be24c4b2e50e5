"""Wheels' pins and `torchext merge`, on stand-in torches. tests/matrix does it on real ones."""

import json
import shutil
import zipfile

import pytest

from support import codes, doctor, needs_nvcc, nvcc_release, run, write
from support.docs import examples
from support.packaging import Environment, contents, torch_requirements
from support.stand_in import StandIn

PYPROJECT = """[build-system]
requires = []
build-backend = "torch_extension_cmake.backend"
[project]
name = "two-ways"
version = "1.0"
dependencies = ["torch", "torchvision; python_version < '3'"]
[tool.scikit-build]
wheel.py-api = "py3"
"""
CMAKE = """cmake_minimum_required(VERSION 4.4)
project(two_ways CXX)
find_package(TorchExtension REQUIRED)
add_library(foreign SHARED foreign.cpp)
install(TARGETS foreign DESTINATION two_ways/lib)
torch_add_library(helper SHARED SOURCES helper.cpp DESTINATION two_ways/lib)
target_link_libraries(helper PRIVATE foreign)
torch_add_extension(_C $ENV{KEYWORDS} SOURCES ext.cpp CUDA_SOURCES kernel.cu DESTINATION two_ways)
target_link_libraries(_C PRIVATE helper)
set_property(TARGET _C PROPERTY INSTALL_RPATH "$ORIGIN/../$ENV{NEIGHBOUR}/lib")
"""
FILES = {
    "pyproject.toml": PYPROJECT,
    "CMakeLists.txt": CMAKE,
    "foreign.cpp": "int hundred() { return 100; }",
    "helper.cpp": "#include <torch/version.h>\nint hundred(); int helped() { return hundred() + TORCH_VERSION_MINOR; }",
    "ext.cpp": 'int helped(); extern "C" int answer() { return helped(); }',
    "kernel.cu": "__global__ void kernel() {}",
    "two_ways/__init__.py": "from . import _C\n",
}
ASK = "import ctypes, two_ways; print(ctypes.CDLL(two_ways._C._LIBRARY).answer())"


class Shop:
    def __init__(self, folder, user, libraries):
        self.folder, self.user, self.libraries = folder, user, libraries
        self.torches = {}
        for name, text in FILES.items():
            write(folder / "project" / name, text)

    def torch(self, version, cuda=None):
        if (version, cuda) not in self.torches:
            torch = StandIn(
                self.folder / f"env-{version}-{cuda}", self.libraries, version=version, cuda=cuda
            )
            write(
                torch.site / f"torch-{version}.dist-info/METADATA",
                f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n",
            )
            self.torches[version, cuda] = torch
        return self.torches[version, cuda]

    def wheel(self, version, cuda=None, keywords="", neighbour="torch"):
        folder = self.folder / f"dist-{version}-{cuda}-{keywords}-{neighbour}"
        return next(folder.glob("*.whl"), None) or self.user.wheel_of(
            self.folder / "project",
            folder,
            Torch_ROOT=self.torch(version, cuda).root,
            KEYWORDS=keywords,
            NEIGHBOUR=neighbour,
            TORCH_CUDA_ARCH_LIST="8.0",
        )

    def merge(self, *wheels, into, status=0):
        return run(self.user.torchext, "merge", *wheels, "-o", into, status=status).strip()

    def ask(self, wheel, folder, version, cuda=None, status=0):
        shutil.unpack_archive(wheel, folder / "site", "zip")
        return self.torch(version, cuda).run(ASK, folder / "site", status=status)


@pytest.fixture(scope="module")
def shop(tmp_path_factory, package_wheel, stand_in_libraries):
    folder = tmp_path_factory.mktemp("shop")
    return Shop(folder, Environment(folder / "user").install(package_wheel), stand_in_libraries)


@pytest.fixture(scope="module")
def merged(shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("à merger")
    for version in ["2.9.1", "2.11.0"]:
        shutil.copytree(shop.wheel(version).parent, folder / f"dist-{version}")
    run("bash", "-ec", examples("docs/wheels.md", "sh")[1], cwd=folder, env=shop.user.activated())
    return next(folder.glob("merged/*.whl"))


def changed(wheel, folder, shop, edit):
    run(shop.user.python, "-m", "wheel", "unpack", wheel, "-d", folder)
    (root,) = folder.iterdir()
    edit(root)
    run(shop.user.python, "-m", "wheel", "pack", root, "-d", folder)
    return next(folder.glob("*.whl"))


def test_pip_refuses_a_wheel_for_another_torch(shop):
    wheel = shop.wheel("2.11.0")
    assert torch_requirements(wheel)[-1] == ">=2.11,<2.12"

    def install(version, status):
        environment = Environment(shop.folder / f"pip-{version}", shop.torch(version).python)
        return environment.pip("install", "--no-index", wheel, status=status)

    install("2.11.0", 0)
    assert "depends on torch<2.12 and >=2.11" in install("2.9.1", 1)


@pytest.mark.parametrize(
    ("entries", "specifier"),
    [
        ([{"exact": "2.6.0a0+git1"}], "==2.6.0a0+git1"),
        ([{"min": "2.10"}], ">=2.10"),
        ([{"min": "2.10"}, {"min": "2.7", "below": "2.8"}], ">=2.7,!=2.8.*,!=2.9.*"),
        ([{"min": "2.10"}, {"min": "2.12", "below": "2.13"}], ">=2.10"),
        ([{"exact": "2.6.0a0+git1"}, {"min": "2.7", "below": "2.8"}], ">=2.6.dev0,<2.8"),
    ],
)
def test_specifiers(shop, entries, specifier):
    code = f"from torch_extension_cmake._wheels.wheel import *; print(torch_specifier({json.dumps(entries)}))"
    assert shop.user.run(code).strip() == specifier


def test_each_torch_gets_its_build_and_its_helper(shop, merged, tmp_path):
    assert shop.ask(merged, tmp_path, "2.9.1") == "109\n"
    assert shop.ask(merged, tmp_path, "2.11.0") == "111\n"
    assert torch_requirements(merged)[-1] == ">=2.9,<2.12,!=2.10.*"
    assert len(torch_requirements(merged)) == 3
    run(shop.user.python, "-m", "wheel", "unpack", merged, "-d", tmp_path / "checks RECORD")


def test_a_third_torch_is_told_what_there_is(shop, merged, tmp_path):
    error = shop.ask(merged, tmp_path, "2.10.0", status=1)
    assert "[torch-version]" in error and "this is torch 2.10.0" in error
    assert "It has builds for: torch 2.11; torch 2.9." in error


def test_doctor_judges_the_build_that_would_be_chosen(shop, merged):
    assert doctor(merged, "--python", shop.torch("2.9.1").python) == []
    assert set(codes(doctor(merged, "--python", shop.torch("2.10.0").python))) == {"torch-version"}


@needs_nvcc
def test_a_cuda_torch_gets_the_cuda_build_though_both_fit(shop, tmp_path):
    cuda = nvcc_release()
    wheel = shop.merge(shop.wheel("2.11.0"), shop.wheel("2.11.0", cuda), into=tmp_path)
    shutil.unpack_archive(wheel, tmp_path / "site", "zip")
    (runtime,) = [
        line.split()[2]
        for line in run("ldd", next(tmp_path.glob("site/*.builds/2/*/lib_C.so"))).splitlines()
        if "libcudart" in line
    ]
    code = "import two_ways; print(two_ways._C._LIBRARY)"
    assert ".builds/2/" in shop.torch("2.11.0", cuda).run(
        code, tmp_path / "site", env={"LD_PRELOAD": runtime}
    )
    assert ".builds/1/" in shop.torch("2.11.0").run(code, tmp_path / "site")


@pytest.fixture(scope="module")
def unfit(shop, merged, package_wheel, tmp_path_factory):
    """Wheels that cannot be merged with the one for torch 2.9, by the words of the refusal."""
    folder, good = tmp_path_factory.mktemp("unfit"), shop.wheel("2.11.0")
    with zipfile.ZipFile(folder / "huge-1-py3-none-any.whl", "w") as huge:
        huge.writestr("zeros", "")
        huge.infolist()[0].file_size = 17 << 30
    return {
        "their extensions: two_ways/__init__.py": changed(
            good, folder / "a", shop, lambda root: write(root / "two_ways/__init__.py", "# edited")
        ),
        "their extensions: two_ways/new.py": changed(
            good, folder / "b", shop, lambda root: write(root / "two_ways/new.py", "")
        ),
        "has no loader": shop.wheel("2.11.0", keywords="NO_LOADER"),
        "outside the wheel": shop.wheel("2.11.0", neighbour="other"),
        "for the same torch": shop.wheel("2.9.1"),
        "merged already": merged,
        "holds no library": package_wheel,
        "one version of one project": changed(
            good,
            folder / "c",
            shop,
            lambda root: (root / "two_ways-1.0.dist-info").rename(root / "two_ways-2.0.dist-info"),
        ),
        "not a readable wheel": write(folder / good.name, "text"),
        "No such file": folder / "absent.whl",
        "more than 16 GiB": folder / "huge-1-py3-none-any.whl",
    }


@pytest.mark.parametrize("case", range(11))
def test_a_refusal_names_the_cause_and_writes_nothing(case, shop, unfit, tmp_path):
    words, other = list(unfit.items())[case]
    assert words in shop.merge(shop.wheel("2.9.1"), other, into=tmp_path / "out", status=2)
    assert not (tmp_path / "out").exists()


def test_it_overwrites_nothing(shop):
    first = shop.wheel("2.9.1")
    before = contents(first)
    assert "exists" in shop.merge(first, shop.wheel("2.11.0"), into=first.parent, status=2)
    assert contents(first) == before
