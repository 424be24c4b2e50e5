"""From the pip package to each template's passing tests, as a user goes."""

import os
import sys

import pytest

from support import ROOT, run, write
from support.docs import examples
from support.packaging import TOOLS, Environment, contents, torch_requirements


def new(user, folder, template):
    run(user.torchext, "new", folder / f"my_{template}", "--template", template)
    return folder / f"my_{template}"


def check_tests_pass(environment, project):
    assert " passed" in run(
        environment.python, "-m", "pytest", "-p", "no:cacheprovider", project / "tests"
    )


def test_the_readmes_three_commands(package_wheel, torch_python, cuda_settings, tmp_path):
    """With pip's isolation, in which no torch may be fetched."""
    user = Environment(tmp_path / "env", torch_python).install(
        "--ignore-installed", "pip", "pytest"
    )
    script = examples("README.md", "sh")[0].replace("/path/to/TorchExtension", str(package_wheel))
    output = run("bash", "-ec", script, cwd=tmp_path, env={**user.activated(), **cuda_settings})
    assert " passed" in output
    assert not list(user.site.glob("torch-*"))
    assert package_wheel.as_uri() in (tmp_path / "myops/pyproject.toml").read_text()


def test_the_package_is_for_any_python_and_torch(package_wheel):
    assert "-py3-none-linux_" in package_wheel.name
    assert torch_requirements(package_wheel) == []


@pytest.mark.wide
def test_an_editable_module_and_clangd(user, tmp_path):
    project = new(user, tmp_path, "module")
    user.install("--no-build-isolation", "-e", project, env={"TORCH_EXTENSION_CUDA": "OFF"})
    check_tests_pass(user, project)
    with (project / "src/my_module/__init__.py").open("a") as file:
        file.write("edited = True\n")
    assert user.run("import my_module; print(my_module.edited)") == "True\n"
    log = run("clangd", f"--check={project}/csrc/module.cpp", "--check-lines=1", status=(0, 3))
    assert "Compile command from CDB" in log and " 0 errors" in log


def test_a_wheel_stands_alone_and_survives_auditwheel(user, torch_python, cuda_settings, tmp_path):
    project = new(user, tmp_path, "libtorch")
    write(
        tmp_path / "bin/pip",
        f'#!/bin/sh\nexec "{TOOLS}/pip" --python "{user.python}" "$@"\n',
        executable=True,
    )
    env = {
        "PATH": f"{tmp_path}/bin:{TOOLS}:{os.environ['PATH']}",
        "SKBUILD_BUILD_DIR": "build",
        **cuda_settings,
    }
    run("bash", "-ec", examples("docs/wheels.md", "sh")[0], cwd=project, env=env)
    assert "swiglu on cpu matches" in run(project / "build/my_libtorch_demo")

    (built,), (repaired,) = project.glob("dist/*.whl"), project.glob("wheelhouse/*manylinux*.whl")
    minor = user.run("import torch; print(torch.__version__)").split(".")[:2]
    assert torch_requirements(built) == [
        ">=2.4",
        f">={'.'.join(minor)},<{minor[0]}.{int(minor[1]) + 1}",
    ]
    files = contents(repaired)
    assert [name for name in files if ".so" in name] == ["my_libtorch/lib_C.so"]
    for folder in [
        tmp_path,
        user.prefix,
        ROOT,
        os.path.dirname(os.path.dirname(torch_python)),
        "/tmp/",
        "/usr/local/cuda",
        sys.base_prefix + "/",
    ]:
        assert not [name for name, data in files.items() if os.fsencode(folder) in data], folder

    elsewhere = Environment(tmp_path / "elsewhere", torch_python).install(repaired, "pytest")
    check_tests_pass(elsewhere, project)
    assert "No module" in elsewhere.run("import torch_extension_cmake", status=1)


@pytest.mark.wide
def test_stable_with_uv(user, cuda_settings, tmp_path):
    if user.run("import torch; print(torch.__version__ < '2.10')") == "True\n":
        pytest.skip("the stable ABI needs torch 2.10")
    project = new(user, tmp_path, "stable")
    # uv does not see the torch that this environment borrows.
    install = [TOOLS / "uv", "pip", "install", "--python", user.python, "--no-deps", project]
    run(*install, "--no-build-isolation", env=cuda_settings)
    check_tests_pass(user, project)
    assert (
        "Requires-Dist: torch>=2.10\n" in next(user.site.glob("my_stable-*/METADATA")).read_text()
    )


def test_plain_cmake_finds_the_package(user, stand_in, tmp_path):
    """In an active environment, or through --cmake-dir."""
    write(
        tmp_path / "CMakeLists.txt",
        "cmake_minimum_required(VERSION 4.4)\nproject(x CXX)\nfind_package(TorchExtension 0.3 REQUIRED)\n",
    )
    configure = ["cmake", "-S", tmp_path, f"-DTorch_ROOT={stand_in().root}"]
    run(*configure, "-B", tmp_path / "without", status=1)
    run(*configure, "-B", tmp_path / "active", env=user.activated())
    run(
        *configure,
        "-B",
        tmp_path / "named",
        f"-DTorchExtension_DIR={run(user.torchext, '--cmake-dir').strip()}",
    )


def test_a_build_that_sees_no_torch_says_what_to_pass(package_wheel, tmp_path):
    bare = Environment(tmp_path / "env").install(package_wheel)
    output = bare.pip(
        "wheel", "--no-build-isolation", new(bare, tmp_path, "ops"), cwd=tmp_path, status=1
    )
    assert "found no torch" in output and "pass --no-build-isolation" in output
