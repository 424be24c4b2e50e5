"""The command line of torchext."""

import os
import pty
import re
import subprocess

import pytest

from support import ROOT, TORCHEXT, inspect, run, write
from support.binaries import library_with_note


def test_inspect_shows_the_fingerprint_without_loading_the_library(tmp_path):
    library = library_with_note(tmp_path / "a é.so", '{"name": "ops", "later": {"field": [1, 2]}}')
    text = " ".join(run(TORCHEXT, "inspect", library).split())
    assert "Fingerprint later field 1 2 name ops Binary" in text
    assert "opened" not in text
    assert inspect(library)["fingerprint"] == {"name": "ops", "later": {"field": [1, 2]}}


def test_inspect_describes_a_binary_without_a_fingerprint():
    report = inspect(TORCHEXT)
    assert report["fingerprint"] is None
    assert "libstdc++.so.6" in report["binary"]["needed"]
    assert "No fingerprint" in run(TORCHEXT, "inspect", TORCHEXT)


def test_control_codes_do_not_reach_the_terminal(tmp_path):
    library = library_with_note(tmp_path / "e.so", r'{"name": "a\u001b[2Jb\u009bc"}')
    assert "a?[2Jb?c" in run(TORCHEXT, "inspect", library)


@pytest.mark.parametrize(
    ("note", "cause"),
    [
        ("{", "its fingerprint is not a JSON object"),
        ("[" * 5000, "nested more than 16 deep"),
        (" " * 70000, "larger than 64 KiB"),
    ],
    ids=["unfinished", "deep", "large"],
)
def test_a_bad_fingerprint_is_refused(tmp_path, note, cause):
    assert cause in run(TORCHEXT, "inspect", library_with_note(tmp_path / "e.so", note), status=2)


def test_unreadable_files_are_refused_by_name(tmp_path):
    elf = TORCHEXT.read_bytes()
    contents = {
        "the file is empty": b"",
        "not an ELF file": b"text",
        "truncated or damaged": elf[:3000],
        "not a 64-bit ELF file": elf[:4] + b"\1" + elf[5:],
        "an ELF file of the other byte order": elf[:5] + bytes([3 - elf[5]]) + elf[6:],
    }
    path = tmp_path / "e.so"
    assert f"{path}: No such file" in run(TORCHEXT, "inspect", path, status=2)
    for cause, content in contents.items():
        path.write_bytes(content)
        assert f"{path}: {cause}" in run(TORCHEXT, "inspect", path, status=2)
    os.mkfifo(tmp_path / "pipe")
    for special in [tmp_path, tmp_path / "pipe"]:
        assert "not a regular file" in run(TORCHEXT, "inspect", special, status=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give a command"),
        (["inspekt"], 'unknown command "inspekt". Did you mean "inspect"?'),
        (["Docter"], 'Did you mean "doctor"?'),
        (["exp"], 'Did you mean "explain"?'),
        (["lunch"], 'unknown command "lunch". See torchext --help.'),
        (["inspect", "a", "--gpu", "9.0"], "inspect does not take --gpu"),
        (["doctor", "-o", "x"], "doctor does not take -o"),
        (["doctor", "-xy"], "doctor does not take -x"),
        (["--python", "/no/python", "doctor"], "/no/python does not run as Python"),
        (["doctor", "--python"], "doctor needs a value for --python"),
        (["doctor", "--python", ""], "--python is empty"),
        (["merge", "a.whl", "b.whl"], "merge takes -o DIR"),
        (["inspect"], "inspect takes one file"),
        (["inspect", "a", "--yaml"], "--yaml"),
        (["check-kernels", "a"], "is not a compute capability"),
        (["doctor", "--gpu", "nine"], '"nine" is not a compute capability'),
        (["doctor", "--python", "a", "--torch", "b"], "doctor takes"),
        (["doctor", "--python", "/no/python"], "/no/python does not run as Python"),
        (["doctor", "--torch", "/no"], "/no: there is no torch here"),
        (["explain", "log.txt"], "log.txt: No such file"),
        (["explain", "/"], "/: Is a directory"),
    ],
)
def test_bad_usage_exits_with_2(arguments, cause):
    assert cause in run(TORCHEXT, *arguments, status=2)


def test_version_is_the_newest_in_the_changelog():
    version = run(TORCHEXT, "--version").split()[1]
    assert (ROOT / "CHANGELOG.md").read_text().split("\n## ")[1].startswith(version)


COMMANDS = ["new", "install", "toolkit", "doctor", "explain", "inspect", "merge", "run"]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_of_its_own_with_an_example(command):
    text = run(TORCHEXT, command, "--help")
    assert text.startswith(f"usage: torchext {command} ")
    assert re.search(f"^example: .*torchext {command}", text, re.M)
    assert set(re.findall(r"torchext (\w+)", text)) == {command}
    assert text == run(TORCHEXT, "help", command) == run(TORCHEXT, command, "-h")


def test_the_overview_lists_the_commands_that_people_run():
    assert re.findall(r"^  (\w+)", run(TORCHEXT, "--help"), re.M) == COMMANDS


NO_OPERATOR = "RuntimeError: No such operator myops::muladd"


def test_explain_reads_files_as_it_reads_its_input(tmp_path):
    first = write(tmp_path / "a lög.txt", NO_OPERATOR)
    second = "libc.so.6: version `GLIBC_2.38' not found (required by /opt/_C.so)"
    expected = run(TORCHEXT, "explain", stdin=f"{NO_OPERATOR}\n{second}", status=1)
    assert "[ops-missing]" in expected and "[glibc]" in expected
    assert run(TORCHEXT, "explain", first, write(tmp_path / "b", second), status=1) == expected
    assert run(TORCHEXT, "explain", first, "-", stdin=second, status=1) == expected


@pytest.mark.parametrize(
    ("env", "options", "has_colour"),
    [
        ({}, [], True),
        ({"NO_COLOR": ""}, [], True),
        ({"NO_COLOR": "1"}, [], False),
        ({"TERM": "dumb"}, [], False),
        ({}, ["--json"], False),
    ],
)
def test_findings_have_colour_only_on_a_terminal(tmp_path, env, options, has_colour):
    command = [TORCHEXT, "explain", write(tmp_path / "log", NO_OPERATOR), *options]
    assert "\x1b" not in run(*command, env=env, status=1)
    screen, terminal = pty.openpty()
    subprocess.run(command, stdout=terminal, env={"TERM": "xterm", **env})
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert "ops-missing" in shown and ("\x1b[" in shown) == has_colour
