"""A user's CMake project, driven through the command line."""

import json
import shlex
import shutil
import xml.etree.ElementTree as ElementTree

import pytest

from support import ENVS, PREFIX, SOURCES, run, write

# The oldest and the newest, which scripts/test.sh installs.
CMAKES = [
    pytest.param(
        path, id=name, marks=[pytest.mark.skipif(not path.exists(), reason=f"no {path}"), *marks]
    )
    for name, path, marks in [
        ("oldest", ENVS / "cmake-4.4/bin/cmake", []),
        ("newest", ENVS / "tools/bin/cmake", [pytest.mark.wide]),
    ]
]

HEADER = """cmake_minimum_required(VERSION 4.4)
project(user LANGUAGES {languages})
enable_testing()
"""
# LD_LIBRARY_PATH overrules a RUNPATH, but not the RPATH that some linkers write by default.
WITH_RUNPATH = {"LDFLAGS": "-Wl,--enable-new-dtags"}
FIND = "find_package(TorchExtension REQUIRED)\n"
SAVE_RESULTS = """
get_cmake_property(names VARIABLES)
list(FILTER names INCLUDE REGEX "^TorchExtension_")
file(WRITE "${CMAKE_BINARY_DIR}/results.txt" "")
foreach(name IN LISTS names)
  file(APPEND "${CMAKE_BINARY_DIR}/results.txt" "${name}=${${name}}\\n")
endforeach()
"""


class Project:
    def __init__(self, folder, *options, source=None, env=None, generator="Ninja", cmake="cmake"):
        self.source = source or folder / "source"
        self.build_dir = folder / "build"
        self.options = ["-G", generator, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options]
        self.env = env or {}
        self.cmake = shutil.which(cmake)  # A test may shorten PATH.
        if not source:
            shutil.copytree(SOURCES, self.source)

    def write(self, body="", find=FIND, languages="CXX"):
        text = HEADER.format(languages=languages) + find + body + SAVE_RESULTS
        write(self.source / "CMakeLists.txt", text)
        return self

    def configure(self, *options, env=None, status=0):
        command = [self.cmake, "-S", self.source, "-B", self.build_dir, "-Werror=author"]
        options = [f"-DTorchExtension_ROOT={PREFIX}", *self.options, *options]
        return run(*command, *options, env={**self.env, **(env or {})}, status=status)

    def refusal(self, *options, env=None):
        """The error of a configure that must fail."""
        output = self.configure(*options, env=env, status=1)
        return output[output.index("CMake Error") :]

    def build(self, *options, status=0):
        return run(self.cmake, "--build", self.build_dir, *options, env=self.env, status=status)

    def make(self, *options):
        self.configure(*options)
        self.build()
        return self

    def install(self, prefix, *options):
        run(self.cmake, "--install", self.build_dir, "--prefix", prefix, *options)

    def ctest(self, *options, env=None, status=0):
        """Each test's outcome: passed, failed or skipped. Their output is left in `log`."""
        report = self.build_dir / "junit.xml"
        command = [
            shutil.which("ctest"),
            "--test-dir",
            self.build_dir,
            "-V",
            "--output-junit",
            report,
            *options,
        ]
        self.log = run(*command, env={**self.env, **(env or {})}, status=status)
        outcomes = {"run": "passed", "fail": "failed", "notrun": "skipped"}
        cases = ElementTree.parse(report).iter("testcase")
        return {case.get("name"): outcomes[case.get("status")] for case in cases}

    def results(self):
        """find_package's variables, without their prefix."""
        lines = (self.build_dir / "results.txt").read_text().splitlines()
        return dict(line[len("TorchExtension_") :].split("=", 1) for line in lines if "=" in line)

    def flags(self, source_name):
        commands = json.loads((self.build_dir / "compile_commands.json").read_text())
        (entry,) = [entry for entry in commands if entry["file"].endswith("/" + source_name)]
        return shlex.split(entry["command"])

    def modification_times(self):
        products = [path for path in self.build_dir.rglob("*") if path.is_file()]
        return {p: p.stat().st_mtime_ns for p in products if p.suffix in (".o", ".so", ".py")}
