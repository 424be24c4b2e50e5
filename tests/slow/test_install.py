"""`torchext install`, on small packages of our own. tests/matrix/test_bare_machine.py has real ones."""

import functools
import http.server
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tarfile
import threading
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


def kill_at(user, folder, step, how=signal.SIGKILL):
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
        os.killpg(process.pid, how)


@pytest.mark.wide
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
    command = [word.replace("small_ext==", "small-ext==") for word in command]
    assert command == ["torchext", "install", expected, "--", f"--find-links={tmp_path}"]
    library.unlink()
    run(*command, env=user.env)
    assert installed_version(user) == "1"


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("torch", "never replaces it"),
        ("./nowhere", "no package name, URL or path"),
        ("a.whl; rm -rf x", "no package name, URL or path"),
        ("nvidia-cuda-cuobjdump", "pip finds no source package"),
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


def plain_package(folder, name="plain", version=1, body="", extension="", requires=()):
    """A library in C that setuptools builds by itself; its `value()` gives the macro VALUE."""
    write(folder / name / "__init__.py", "")
    write(folder / "value.h", f"#define VALUE {version}\n")
    write(folder / "a.c", body or '#include "value.h"\nint value() { return VALUE; }\n')
    write(
        folder / "setup.py",
        f"""from setuptools import Extension, setup
setup(name="{name}", version="{version}", packages=["{name}"], install_requires={list(requires)},
      ext_modules=[Extension("{name}.lib", ["a.c"], {extension})])""",
    )
    return folder


def value_in(user, site=None):
    (library,) = (site or user.site).glob("plain/lib.*.so")
    return int(user.run(f"import ctypes; print(ctypes.CDLL({str(library)!r}).value())"))


def test_neither_an_old_build_folder_nor_a_prebuilt_wheel_wins(user, tmp_path):
    prebuilt = plain_package(
        tmp_path / "prebuilt", version="1+other", body="int value() { return 7; }"
    )
    user.pip("wheel", "--no-build-isolation", "--wheel-dir", tmp_path / "links", prebuilt)
    user.env["PIP_FIND_LINKS"] = tmp_path / "links"
    folder = plain_package(tmp_path / "plain")
    install(user, folder)
    assert value_in(user) == 1
    write(folder / "value.h", "#define VALUE 2\n")
    install(user, folder)
    assert value_in(user) == 2


@pytest.mark.wide
def test_a_target_folder_is_updated_and_sigterm_does_not_stop_the_last_step(user, tmp_path):
    for version in (1, 2):
        folder = plain_package(tmp_path / "plain", version=version)
        install(user, folder, "--", "--target", tmp_path / "target")
    assert value_in(user, tmp_path / "target") == 2
    kill_at(user, folder, "installing", signal.SIGTERM)
    assert value_in(user) == 2


def test_a_library_of_a_dependency_may_be_linked(user, tmp_path):
    base = tmp_path / "base"
    write(base / "base/__init__.py", "")
    write(
        base / "setup.py",
        'import setuptools; setuptools.setup(name="base", packages=["base"], package_data={"base": ["*.so"]})',
    )
    run(
        "cc",
        "-shared",
        "-xc",
        "-",
        "-o",
        base / "base/libbase.so",
        stdin="int base() { return 5; }",
    )
    user.pip("wheel", "--no-build-isolation", "--wheel-dir", tmp_path / "links", base)
    linking = f'libraries=["base"], library_dirs=["{base}/base"], runtime_library_dirs=["$ORIGIN/../base"]'
    # Only a library that uses torch is checked.
    c10 = user.run("import torch; print(torch.__path__[0])").splitlines()[-1] + "/lib/libc10.so"
    linking += f', extra_link_args=["-Wl,--no-as-needed,-rpath,{os.path.dirname(c10)}", "{c10}"]'
    body = "int base(); int value() { return base(); }\n"
    folder = plain_package(tmp_path / "plain", body=body, extension=linking, requires=["base"])
    assert "[missing-library]" in install(user, folder, "--", "--no-deps", status=1)
    install(user, folder, "--", "--no-index", "--find-links", tmp_path / "links")
    assert value_in(user) == 5


@pytest.mark.wide
def test_pythonpath_and_a_launcher_in_cc_are_followed(user, cuda_settings, tmp_path):
    folder = plain_package(tmp_path / "plain")
    write(tmp_path / "modules/helper.py", "")
    write(folder / "setup.py", "import helper\n" + (folder / "setup.py").read_text())
    write(folder / "unused.cu", "")
    user.env |= {
        **cuda_settings,
        "PYTHONPATH": tmp_path / "modules",
        "CC": "env gcc",
        "PIP_NO_INDEX": 1,
    }
    install(user, folder)
    assert value_in(user) == 1


def test_no_password_is_left_in_the_installed_package(user, tmp_path):
    with tarfile.open(tmp_path / "plain-1.tar.gz", "w:gz") as archive:
        archive.add(plain_package(tmp_path / "plain"), "plain-1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{server.server_port}"
        install(
            user,
            f"http://me:secret@{address}/plain-1.tar.gz",
            "--",
            "-f",
            f"http://me:secret@{address}",
        )
        server.shutdown()
    for name in ["torchext", "direct_url.json"]:
        assert f"http://{address}" in (user.site / "plain-1.dist-info" / name).read_text()
