"""Compiles a source with full and with lean headers, and compares the two programs.

Usage: same_program.py TORCHEXT compile_commands.json

Both compiles are unoptimised, since inlining depends on what else a file holds. From the strong
symbols and the initialisers it follows every relocation, and compares bytes, global targets by name
and local ones by value. That covers device code too: the fat binary is a constant among the others.
"""

import bisect
import concurrent.futures
import json
import os
import re
import shlex
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from elftools.elf.elffile import ELFFile

HOST_FLAGS = ["-O0", "-fnon-call-exceptions", "-ffunction-sections", "-fdata-sections", "-Wa,-L"]
FELL_BACK = "fell back to the full headers"
R_X86_64_PC32, R_X86_64_PLT32 = 2, 4
INDIRECT_CALL = re.compile(rb"\xff[\xd0-\xd7]")  # call *%reg, the form that unoptimised code uses


class ObjectFile:
    def __init__(self, path):
        self.elf = ELFFile(Path(path).open("rb"))  # noqa: SIM115
        self.sections = list(self.elf.iter_sections())
        self.by_name = {section.name: index for index, section in enumerate(self.sections)}
        self.relocations = {s["sh_info"]: s for s in self.sections if s["sh_type"] == "SHT_RELA"}
        table = self.sections[self.by_name[".symtab"]]
        names = table.stringtable.data()
        self.symbols, self.labels = [], {}
        for name, info, _, section, value, _ in struct.iter_unpack("=IBBHQQ", table.data()):
            self.symbols.append(
                (names[name : names.index(0, name)].decode(), info >> 4, section, value)
            )
            self.labels.setdefault(section, {0}).add(value)

    def roots(self):
        strong = {
            name: self.place(section, value)
            for name, binding, section, value in self.symbols
            if binding == 1 and section
        }
        arrays = {
            name: (index, 0, 0)
            for name, index in self.by_name.items()
            if name.startswith((".init_array", ".fini_array"))
        }
        return {**strong, **arrays}

    def pieces(self, section):
        """Where the constants that share a section start. Any other section is one piece."""
        is_shared = re.fullmatch(
            r"\.(rodata|data|bss|data\.rel.*\.local)|\.rodata\..*", self.sections[section].name
        )
        return sorted(self.labels.get(section, {0})) if is_shared else [0]

    def place(self, section, offset):
        starts = self.pieces(section)
        start = starts[max(bisect.bisect_right(starts, offset) - 1, 0)]
        return section, start, offset - start

    def content(self, section, start):
        """The bytes of a piece, and for each relocation its offset, type, global name and place."""
        header = self.sections[section]
        end = next((later for later in self.pieces(section) if later > start), header["sh_size"])
        table = self.relocations[section].data() if section in self.relocations else b""
        references = []
        for offset, kind, symbol, addend in struct.iter_unpack("=QIIq", table):
            if start <= offset < end:
                name, binding, home, value = self.symbols[symbol]
                addend += 4 if kind == R_X86_64_PC32 and header.name.startswith(".text") else 0
                # The variants of a constructor or destructor may be aliases in one file and not the other.
                name = re.sub(r"([CD])[125](?=[EIB])", r"\1", name) if binding else ""
                place = self.place(home, value + (0 if binding else addend)) if home else None
                references.append((offset - start, kind, name, addend if binding else 0, place))
        return header.data()[start:end].rstrip(b"\0"), references

    def may_throw(self, section, callers=()):
        """Whether the function can reach an indirect call, or a function outside this file."""
        code, references = self.content(section, 0)
        if INDIRECT_CALL.search(code):
            return True
        for _, kind, name, _, place in references:
            is_code = place and self.sections[place[0]].name.startswith(".text")
            if kind != R_X86_64_PLT32 and not is_code:
                continue
            if place is None:
                if name != "__dynamic_cast":  # The C++ runtime's, which never throws.
                    return True
            elif place[0] not in callers and self.may_throw(place[0], (*callers, section)):
                return True
        return False

    def exception_table(self, section):
        name = self.sections[section].name
        index = (
            self.by_name.get(name.replace(".text", ".gcc_except_table", 1))
            if name.startswith(".text.")
            else None
        )
        return index and (index, 0, 0)


def difference(full_path, lean_path):
    """The first difference between two object files, or None."""
    full, lean = ObjectFile(full_path), ObjectFile(lean_path)
    full_roots, lean_roots = full.roots(), lean.roots()
    if full_roots.keys() != lean_roots.keys():
        return f"only one defines {sorted(full_roots.keys() ^ lean_roots.keys())}"
    pending = [(name, full_roots[name], lean_roots[name]) for name in full_roots]
    seen = set()
    while pending:
        user, one, other = pending.pop()
        if one is None and other is None:
            continue
        if one is None or other is None or one[2] != other[2]:
            return f"{user}: defined in only one, or at another offset"
        if (one[:2], other[:2]) in seen:
            continue
        seen.add((one[:2], other[:2]))
        name = full.sections[one[0]].name
        (bytes_1, references_1), (bytes_2, references_2) = (
            full.content(*one[:2]),
            lean.content(*other[:2]),
        )
        targets_1, targets_2 = (
            [reference[:4] for reference in references]
            for references in (references_1, references_2)
        )
        if targets_1 != targets_2:
            return f"{name}, used by {user}, refers to {[pair for pair in zip(targets_1, targets_2) if pair[0] != pair[1]][:1]}"
        if bytes_1 != bytes_2:
            return f"{name}, used by {user}, holds {bytes_1[:100]} and {bytes_2[:100]}"
        pending += [(a[2] or name, a[4], b[4]) for a, b in zip(references_1, references_2)]
        tables = full.exception_table(one[0]), lean.exception_table(other[0])
        # GCC may or may not write an exception table for a function that cannot throw.
        if all(tables) or (any(tables) and (full.may_throw(one[0]) or lean.may_throw(other[0]))):
            pending.append((f"the handlers of {name}", *tables))
    return None


def torch_folders(command):
    """The launcher's settings for the torch on this command's include path."""
    folders = [Path(after) for word, after in zip(command, command[1:]) if word == "-isystem"]
    folders += [Path(word.partition("=")[2]) for word in command if word.startswith("-isystem=")]
    names = ["ATen", "c10", "caffe2", "torch", "pybind11"]
    found = [folder / name for folder in folders for name in names if (folder / name).is_dir()]
    assert found, "torch is not on the include path"
    return [f"--torch-headers={folder}" for folder in found]


def wait_until_precompiled(lock):
    """Precompiling goes on after the build, in a copy of the launcher that had this lock file."""
    pattern = re.sub(r"\W", ".", f"lock={lock}", flags=re.ASCII)
    while subprocess.run(["pgrep", "-f", pattern], capture_output=True).stdout:
        time.sleep(0.05)


def precompile_for(command, lock, cache, **options):
    """Compiles until that uses a precompiled header, which may be another file's. Returns if so."""
    for _ in range(2):
        wait_until_precompiled(lock)
        for path in cache.rglob("*.gch"):
            os.utime(path, (1, 1))
        subprocess.run(command, capture_output=True, **options)
        if any(path.stat().st_mtime > 1 for path in cache.rglob("*.gch")):
            return True
    return False


def compare(entry, torchext, cache=None):
    """For an entry of compile_commands.json: None, FELL_BACK, or the difference.

    With `cache`, a folder that no other compile uses meanwhile, its headers are precompiled.
    """
    command = shlex.split(entry["command"])
    is_cuda = entry["file"].endswith(".cu")
    command = [
        word
        for word in command
        if not re.fullmatch(r"-O.*|-Xfatbin=-compress-all|--compress-mode=.*", word)
    ]
    command += (
        [f"-Xcompiler={flag}" for flag in HOST_FLAGS[:-1]] + ['-Xcompiler="-Wa,-L"']
        if is_cuda
        else HOST_FLAGS
    )
    with tempfile.TemporaryDirectory() as scratch:
        command[command.index("-o") + 1] = output = f"{scratch}/out.o"
        if is_cuda:
            command.append("--frandom-seed=1")  # else some names hold the process's number
        else:
            # Unoptimised GCC adds a nop where two statements' columns differ, for the debugger.
            Path(scratch, "no_nop.s").write_text(".macro nop\n.endm\n")
            command.append(f"-Wa,{scratch}/no_nop.s")
        launcher = [
            torchext,
            "launch",
            "--lean",
            f"--lock={scratch}/lock",
            *["--cuda"] * is_cuda,
            *torch_folders(command),
            "--",
        ]
        env = {**os.environ, "TORCH_EXTENSION_CACHE_MB": "4096" if cache else "0"}
        env.update({"XDG_CACHE_HOME": str(cache)} if cache else {})
        options = {"cwd": entry["directory"], "env": env}
        if cache and not precompile_for(launcher + command, f"{scratch}/lock", cache, **options):
            return "no precompiled header serves it"
        for name, prefix in [("lean", launcher), ("full", [])]:
            result = subprocess.run([*prefix, *command], capture_output=True, text=True, **options)
            if result.returncode != 0:
                return f"the {name} compile failed: {result.stderr[-2000:]}"
            if "needs torch's full headers" in result.stderr:
                return FELL_BACK
            os.rename(output, f"{scratch}/{name}.o")
        return difference(f"{scratch}/full.o", f"{scratch}/lean.o")


def compare_all(compile_commands, torchext, cache=None):
    """The outcome for each of the project's own sources; with `cache`, for those in C++."""
    entries = [
        entry
        for entry in json.loads(Path(compile_commands).read_text())
        if not re.search(r"\.torchext/|/runtime/", entry["file"])
        and not (cache and entry["file"].endswith(".cu"))
    ]
    entries.sort(key=lambda entry: not entry["file"].endswith(".cu"))  # the slowest first
    with concurrent.futures.ThreadPoolExecutor(1 if cache else min(os.cpu_count(), 8)) as pool:
        outcomes = pool.map(lambda entry: compare(entry, torchext, cache), entries)
        return {entry["file"]: outcome for entry, outcome in zip(entries, outcomes)}


if __name__ == "__main__":
    results = compare_all(sys.argv[2], sys.argv[1])
    for source, outcome in results.items():
        print(f"{source}: {outcome or 'the same program'}")
    sys.exit(any(outcome not in (None, FELL_BACK) for outcome in results.values()))
