"""Wheels under real torches, from a package that pip installed out of a git repository."""

import shutil

import pytest

from support import ENVS, ROOT, SOURCES, fingerprint, run, write
from support.packaging import Environment, torch_requirements

NO_CUDA = {"TORCH_EXTENSION_CUDA": "OFF"}
CALL = "import torch, {0}; print(round({0}.swiglu(torch.ones(1), torch.ones(1)).item(), 3))"


def python_of(install):
    return ENVS / install / "bin/python"


@pytest.fixture(scope="module")
def maker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maker")
    repository = folder / "repository"
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, repository / name)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in [["init"], ["add", "."], ["commit", "-m", "All files"]]:
        run(*git, *command)
    return Environment(folder / "env", python_of("pip-2.11")).install(f"git+{repository.as_uri()}")


@pytest.fixture(scope="module")
def made(maker):
    """Each template's project and wheel, built once under pip's isolation."""
    results = {}

    def make(template):
        if template not in results:
            project = maker.prefix.parent / f"my_{template}"
            run(maker.torchext, "new", project, "--template", template)
            assert "@ git+file://" in (project / "pyproject.toml").read_text()
            settings = NO_CUDA if template == "stable" else {"TORCH_CUDA_ARCH_LIST": "9.0"}
            maker.pip("wheel", "--no-deps", "--wheel-dir", project / "dist", project, env=settings)
            results[template] = project, next(project.glob("dist/*.whl"))
        return results[template]

    return make


def having(wheel, install, folder, *options):
    return Environment(folder / install, python_of(install)).install("--no-index", wheel, *options)


@pytest.mark.parametrize("template", ["ops", "module", "stable", "libtorch"])
def test_each_template_passes_its_tests_and_actionlint(template, made, tmp_path):
    project, wheel = made(template)
    assert " passed" in run(
        having(wheel, "pip-2.11", tmp_path).python, "-m", "pytest", project / "tests"
    )
    run(ENVS / "actionlint/bin/actionlint", project / ".github/workflows/test.yml")


def test_another_torch_is_refused_by_pip_and_then_by_the_import(made, tmp_path):
    wheel = made("ops")[1]
    other = Environment(tmp_path / "env", python_of("pip-2.5"))
    assert "depends on torch<2.12 and >=2.11" in other.pip("install", "--no-index", wheel, status=1)
    error = other.install("--no-deps", wheel).run("import my_ops", status=1)
    assert "built for torch 2.11, but this is torch 2.5.1" in error


@pytest.mark.parametrize("install", ["pip-2.11", "conda-2.14", "pip-newest"])
def test_one_stable_binary_runs_on_three_torches(install, made, tmp_path):
    assert having(made("stable")[1], install, tmp_path).run(CALL.format("my_stable")) == "0.731\n"


def test_a_merged_wheel_runs_on_two_torches_and_refuses_a_third(maker, made, tmp_path):
    project, first = made("ops")
    newest = Environment(tmp_path / "newest", python_of("pip-newest"))
    newest.pip("wheel", "--no-deps", "--wheel-dir", tmp_path / "dist", project, env=NO_CUDA)
    merged = run(
        maker.torchext, "merge", first, tmp_path / "dist" / first.name, "-o", tmp_path
    ).strip()
    for install in ["pip-2.11", "pip-newest"]:
        assert having(merged, install, tmp_path).run(CALL.format("my_ops")) == "0.731\n"
    assert "!=2.14.*" in torch_requirements(merged)[-1]
    error = having(merged, "conda-2.14", tmp_path, "--no-deps").run("import my_ops", status=1)
    assert "It has builds for: torch 2.11 with CUDA 13; torch 2." in error


@pytest.mark.parametrize("install", ["conda-2.1", "pip-2.5", "conda-2.14"])
def test_the_front_end_on_other_torches(install, maker, tmp_path):
    """`functions` comes by position, which differs between them."""
    shutil.copy(SOURCES / "reporting_module.cpp", tmp_path)
    write(
        tmp_path / "setup.py",
        """import setuptools
from torch.utils.cpp_extension import *
setuptools.setup(name="m", ext_modules=[CppExtension("m", ["reporting_module.cpp"])], cmdclass={"build_ext": BuildExtension})
import m, torch
print(m.value)
functions = [None] * (1 + (torch.__version__ >= "2.7")) + ["twice"]
print(load_inline("j", "auto twice(at::Tensor x) { return x * 2; }", *functions).twice(torch.ones(1)))
""",
    )
    python = (
        Environment(tmp_path / "env", python_of(install))
        .install("--ignore-installed", "setuptools<80")
        .python
    )
    output = run(
        maker.torchext,
        "run",
        "--",
        python,
        "setup.py",
        "build_ext",
        "--inplace",
        cwd=tmp_path,
        env={"TORCH_EXTENSIONS_DIR": tmp_path},
    )
    assert output.endswith("unset\ntensor([2.])\n")
    assert fingerprint(next(tmp_path.glob("m.*.so")))
