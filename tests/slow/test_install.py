"""`torchext install`, on small packages of our own. tests/matrix/test_bare_machine.py has real ones."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tarfile
import time

import pytest

from support import SOURCES, doctor, run, write
from support.packaging import TOOLS, Environment

SETUP = """import psutil  # undeclared, as in many packages
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension
setup(name="small-ext", version="{version}", packages=[], cmdclass={{"build_ext": BuildExtension}}, install_requires={requires},
      ext_modules=[CppExtension("small", ["native_module.cpp", "more.cpp"], extra_compile_args=["-std=c++11"])])
"""


@pytest.fixture
def user(package_wheel, torch_python, tmp_path):
    """It has no pip, as an environment of uv's has none."""
    user = Environment(tmp_path / "mon envé", torch_python).install(package_wheel)
    user.env = {**user.activated(), "TORCH_NO_COMPILER_WRAPPER": "1"}
    user.env["PATH"] += f":{TOOLS}"
    return user


def package(folder, version=1, more="", requires=("torch",)):
    write(folder / "setup.py", SETUP.format(version=version, requires=list(requires)))
    write(folder / "pyproject.toml", '[build-system]\nrequires = ["setuptools", "torch==0.1"]\n')
    write(folder / "more.cpp", more)
    shutil.copy(SOURCES / "native_module.cpp", folder)
    return folder


def install(user, *arguments, status=0):
    return run(user.torchext, "install", *arguments, env=user.env, status=status)


def installed_version(user):
    return user.run(
        "import torch, small, importlib.metadata as m; print(m.version('small-ext'))"
    ).strip()


def test_a_folder_is_installed_and_survives_every_kind_of_failure(user, tmp_path):
    folder = package(
        tmp_path / "a pkg; $(false)", requires=["torch", "six", "absent; extra == 'no'"]
    )
    before = {path.name for path in user.site.iterdir()}
    output = install(user, folder)
    assert "left out -std=c++11" in output and "[1/" in output
    added = {
        re.split("[-.]", name)[0] for name in {path.name for path in user.site.iterdir()} - before
    }
    assert added - {"__pycache__", "six"} == {"small", "small_ext"}
    assert installed_version(user) == "1"
    user.run("import six")

    package(folder, 2, more="#include <THC/THC.h>\n")
    assert "[old-source]" in "".join(install(user, folder, status=1).splitlines()[-3:])
    package(folder, 2, requires=["torch<1"])
    assert "it requires torch<1" in install(user, folder, status=1)
    # Only doctor can see this one: setup.py copies a file that will not load.
    package(folder, 2)
    run(
        "cc",
        "-shared",
        "-fPIC",
        "-x",
        "c",
        "-",
        "-o",
        folder / "libbroken.so",
        stdin="void aoti_torch_gone(); void f() { aoti_torch_gone(); }",
    )
    setup = folder / "setup.py"
    setup.write_text(
        setup.read_text().replace(
            "packages=[]", 'packages=[], data_files=[("lib", ["libbroken.so"])]'
        )
    )
    assert "would not load" in install(user, folder, status=1)

    package(folder, 2)
    kill_at(user, folder, "building")
    assert installed_version(user) == "1"
    kill_at(user, folder, "installing")
    for _ in range(600):
        if not subprocess.run(
            ["pgrep", "-f", f"{user.prefix}.*--force-reinstall"], capture_output=True
        ).stdout:
            break
        time.sleep(0.1)
    assert installed_version(user) == "2"


def kill_at(user, folder, step):
    env = {
        **os.environ,
        **{name: str(value) for name, value in user.env.items()},
        "TMPDIR": str(folder.parent),
    }
    command = [user.torchext, "install", folder]
    with subprocess.Popen(
        command, env=env, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        assert f"  {step}\n" in process.stderr
        time.sleep(0.3)
        os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("origin", ["index", "git"])
def test_the_command_that_doctor_prints_builds_it_again(user, stand_in, tmp_path, origin):
    folder = package(tmp_path / "small_ext-1")
    if origin == "git":
        for command in [
            ["init"],
            ["add", "."],
            ["-c", "user.name=n", "-c", "user.email=e", "commit", "-m", "m"],
        ]:
            run("git", *command, cwd=folder)
        spec = f"git+{folder.as_uri()}"
        expected = f"{spec}@{run('git', 'rev-parse', 'HEAD', cwd=folder).strip()}"
    else:
        with tarfile.open(tmp_path / "small_ext-1.tar.gz", "w:gz") as archive:
            archive.add(folder, folder.name)
        spec, expected = "Small_Ext", "small-ext==1"
    install(user, spec, "--", "--find-links", tmp_path)
    (library,) = user.site.glob("small.*.so")
    (finding,) = doctor(library, "--torch", stand_in(version="2.1.0").root)[:1]
    command = shlex.split(re.search(r"\((torchext install .*)\), or", finding["fix"])[1])
    assert [word.replace("small_ext==", "small-ext==") for word in command] == [
        "torchext",
        "install",
        expected,
    ]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("torch", "never replaces it"),
        ("./nowhere", "no package name, URL or path"),
        ("a.whl; rm -rf x", "no package name, URL or path"),
        ("nvidia-cuda-cuobjdump", "the index has no source package"),
    ],
)
def test_what_cannot_be_built_is_refused_with_the_reason(user, tmp_path, spec, words):
    assert words in install(user, spec, "--", "--no-index", "--find-links", tmp_path, status=1)


def test_a_mended_flag_is_one_that_cannot_build(user):
    flags = [
        "-std=c++17",
        "-std",
        "c++14",
        "-std=gnu++2a",
        "-gencode",
        "arch=compute_70,code=sm_70",
        "-gencode=arch=compute_90a,code=sm_90a",
        "-arch=native",
        "-DNAME=sm_70",
    ]
    code = f"""from torch_extension_cmake._front_end import mend, target
built = target.Target("e", "ops", [], {{"CUDA": {flags}}}, [])
mend.mend_flags(built)
print(built.flags["CUDA"])"""
    assert user.run(code) == f"{flags}\n"
    mended = user.run(code, env={"TORCHEXT_MEND_FLAGS": json.dumps(["20", ["80", "90a"]])})
    assert mended.splitlines()[-1] == str([flags[3], *flags[6:]])
