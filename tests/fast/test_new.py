"""`torchext new`. tests/slow/test_templates.py builds what it writes."""

import json
import re
import shutil

import pytest

from support import PREFIX, ROOT, TORCHEXT, run, write


def requirement(project):
    return json.loads(
        re.search("^requires = (.*)", (project / "pyproject.toml").read_text(), re.M)[1]
    )


@pytest.mark.parametrize("template", ["ops", "module", "stable", "LibTorch"])
def test_writes_a_whole_repository_under_the_folders_name(template, tmp_path):
    project = tmp_path / "à part" / "fast-ops"
    run(TORCHEXT, "new", f"{project}/", "--template", template)
    for name in [
        "CMakeLists.txt",
        "README.md",
        ".gitignore",
        ".clangd",
        ".github/workflows/test.yml",
        "src/fast_ops/__init__.py",
    ]:
        assert (project / name).is_file()
    assert list(project.glob("tests/test_*.py"))
    assert not [
        path
        for path in project.rglob("*")
        if path.is_file() and re.search("myproject|ORIGIN", path.read_text())
    ]
    assert requirement(project) == [f"torch-extension-cmake @ {ROOT.as_uri()}"]


def test_fills_the_current_folder_if_it_is_empty(tmp_path):
    (tmp_path / "here").mkdir()
    run(TORCHEXT, "new", ".", cwd=tmp_path / "here")
    assert (tmp_path / "here/src/here").is_dir()


@pytest.mark.parametrize("occupant", ["ops/notes.txt", "ops/.git/HEAD", "ops"])
def test_refuses_a_place_that_is_taken(occupant, tmp_path):
    file = write(tmp_path / occupant, "mine")
    assert "not an empty folder" in run(TORCHEXT, "new", tmp_path / "ops", status=2)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [file]


@pytest.mark.parametrize(
    "name", ["3d", "my ops", "café", "a.b", "class", "torch", "_x", "x_", "$(id)", ""]
)
def test_refuses_a_name_that_cannot_be_a_package(name, tmp_path):
    assert "cannot name a package" in run(TORCHEXT, "new", name, cwd=tmp_path, status=2)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("option", "words"),
    [("--template=rust", "choose ops, module"), ("--from=absent.whl", "neither a URL nor a path")],
)
def test_refuses_a_bad_option(option, words, tmp_path):
    assert words in run(TORCHEXT, "new", "ops", option, cwd=tmp_path, status=2)
    assert not list(tmp_path.iterdir())


def test_from_takes_a_url_or_a_path_as_text(tmp_path):
    run(TORCHEXT, "new", "one", "--from", 'git+https://example.com/a "b".git@v1', cwd=tmp_path)
    assert requirement(tmp_path / "one") == [
        "torch-extension-cmake @ git+https://example.com/a%20%22b%22.git@v1"
    ]
    wheel = write(tmp_path / "é #1/myproject.whl", "")
    run(TORCHEXT, "new", "two", "--from", "é #1/myproject.whl", cwd=tmp_path)
    assert requirement(tmp_path / "two") == [f"torch-extension-cmake @ {wheel.as_uri()}"]


def test_the_requirement_is_the_commit_that_pip_installed(tmp_path):
    shutil.copytree(PREFIX / "bin", tmp_path / "env/bin")
    record = {
        "url": "https://example.com/t.git",
        "vcs_info": {"vcs": "git", "commit_id": "abc"},
        "subdirectory": "x",
    }
    write(
        tmp_path
        / "env/lib/python3.12/site-packages/torch_extension_cmake-1.dist-info/direct_url.json",
        json.dumps(record),
    )
    run(tmp_path / "env/bin/torchext", "new", tmp_path / "ops")
    assert requirement(tmp_path / "ops") == [
        "torch-extension-cmake @ git+https://example.com/t.git@abc#subdirectory=x"
    ]


def test_cmake_dir_follows_a_moved_prefix():
    assert run(TORCHEXT, "--cmake-dir") == f"{PREFIX}/share/cmake/TorchExtension\n"


@pytest.mark.parametrize(
    "command", [["run", "--", "true"], ["merge", "a.whl", "b.whl", "-o", "out"]]
)
def test_python_commands_say_that_they_need_the_pip_package(command):
    assert "needs the pip package" in run(TORCHEXT, *command, status=2)
