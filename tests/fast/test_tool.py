"""The command line of torchext."""

import os

import pytest

from support import ROOT, TORCHEXT, inspect, run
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
        (["inspekt"], 'unknown command "inspekt"'),
        (["inspect"], "inspect takes one file"),
        (["inspect", "a", "--yaml"], "--yaml"),
        (["check-kernels", "a"], "is not a compute capability"),
        (["doctor", "--gpu", "nine"], '"nine" is not a compute capability'),
        (["doctor", "--python", "a", "--torch", "b"], "doctor takes"),
        (["doctor", "--python", "/no/python"], "/no/python does not run as Python"),
        (["doctor", "--torch", "/no"], "/no: there is no torch here"),
        (["explain", "log.txt"], "the log on standard input"),
    ],
)
def test_bad_usage_exits_with_2(arguments, cause):
    assert cause in run(TORCHEXT, *arguments, status=2)


def test_version_is_the_newest_in_the_changelog():
    version = run(TORCHEXT, "--version").split()[1]
    assert (ROOT / "CHANGELOG.md").read_text().split("\n## ")[1].startswith(version)
