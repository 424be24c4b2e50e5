"""What a front end asks to have built, and the CMake text that says so."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field

from .paths import plain_path

_LANGUAGES = {
    ".c": "C",
    **dict.fromkeys([".cpp", ".cc", ".cxx", ".c++", ".C"], "CXX"),
    **dict.fromkeys([".cu", ".cuh"], "CUDA"),
}


def language_of(source: str) -> str:
    """CMake would pass over a file of any other kind in silence."""
    suffix = os.path.splitext(source)[1]
    if suffix not in _LANGUAGES:
        raise ValueError(f"cannot compile {source}: a source ends in {', '.join(_LANGUAGES)}")
    return _LANGUAGES[suffix]


def _literal(text: str) -> str:
    """One argument of a CMake command."""
    fence = "=" * (max(map(len, re.findall("=*", text))) + 1)
    return f"[{fence}[{text}]{fence}]"


def _escaped(word: str) -> str:
    """As CMake's SHELL: and GCC's @file read it. The backslash also keeps ; in a CMake list."""
    if "\n" in word:
        raise ValueError(f"a flag cannot hold a line break: {word!r}")
    return re.sub(r"""[\s\\'";]""", r"\\\g<0>", word)


def _options(condition: str, words: list[str]) -> str:
    """In one group, which CMake neither reorders nor rids of repeats."""
    text = " ".join(_escaped(word) for word in words if word)
    text = text.replace("$<", "$\\<").replace(">", "$<ANGLE-R>")
    return _literal(f"$<{condition}:SHELL:{text}>")


@dataclass
class Target:
    name: str
    # module, ops or program; "either" is a module unless it has no PyInit_ function.
    kind: str
    sources: list[str]
    flags: dict[str, list[str]]  # for CXX, which C shares, and for CUDA
    link_flags: list[str]
    links_cuda: bool = False
    device_link_flags: list[str] | None = None
    keywords: list[str] = field(default_factory=list)  # further ones of torch_add_extension

    def languages(self) -> set[str]:
        return {language_of(source) for source in self.sources}

    def uses_cuda(self) -> bool:
        return self.links_cuda or "CUDA" in self.languages()

    def flags_for(self, language: str) -> list[str]:
        if language == "CXX":
            return self.flags[language]
        if language == "CUDA":
            # nvcc takes off one backslash, and puts the rest between a shell's double quotes.
            return [re.sub(r"(?<!\\)[$`]", r"\\\\\g<0>", flag) for flag in self.flags[language]]
        return [flag for flag in self.flags["CXX"] if not re.match(r"--?std=\w+\+\+", flag)]

    def needs_device_link(self) -> bool:
        flags = " ".join(self.flags["CUDA"])
        is_relocatable = re.search(r"(-rdc|--relocatable-device-code)[= ]true", flags)
        return "CUDA" in self.languages() and bool(
            is_relocatable or self.device_link_flags is not None
        )

    def link_file_text(self) -> str:
        return "".join(f"{_escaped(word)}\n" for word in self.link_flags if word)

    def output_name(self) -> str:
        return {"either": "{}.so", "program": "{}"}.get(self.kind, "lib{}.so").format(self.name)

    def cmake_text(self, label: str) -> str:
        """Builds into the folder `label`, and reads the link flags from `label`.link."""
        paths = [plain_path(source) for source in self.sources]
        sources = " ".join(map(_literal, paths))
        lines = [
            f"set_property(SOURCE {_literal(path)} PROPERTY LANGUAGE CUDA)"
            for path in paths
            if path.endswith(".cuh")
        ]
        compiled = f"{label}.objects" if self.kind == "program" else label
        if self.kind == "program":
            lines += [
                f"torch_add_library({compiled} OBJECT SOURCES {sources})",
                f"add_executable({label})",
                f"target_link_libraries({label} PRIVATE {compiled})",
                f"_torchext_add_link_launcher({label})",
            ]
        else:
            kind = {"ops": "", "module": "PYTHON_MODULE", "either": "PYTHON_MODULE NO_LOADER"}
            keywords = " ".join([kind[self.kind], "NO_TESTS", *self.keywords])
            lines += [
                f"torch_add_extension({label} {keywords} SOURCES {sources})",
                # The library is copied out without an install, so it gets its final RPATH now.
                f"set_property(TARGET {label} PROPERTY BUILD_WITH_INSTALL_RPATH ON)",
            ]
        lines.append(f"set_property(TARGET {label} {compiled} PROPERTY _TORCHEXT_NO_DEFAULTS ON)")
        if self.kind == "ops":
            lines.append(f"target_link_libraries({label} PRIVATE TorchExtension::python)")
        if self.kind == "either":
            lines.append(f"set_property(TARGET {label} PROPERTY _TORCHEXT_MAY_BE_OPS ON)")
        if self.uses_cuda():
            lines += [
                f"target_link_libraries({compiled} PUBLIC TorchExtension::cuda)",
                f'target_link_directories({label} PRIVATE "${{CUDAToolkit_LIBRARY_DIR}}")',
                # For -lcuda where there is no driver. As a flag, it stays out of the RPATH.
                f"target_link_libraries({label} PRIVATE "
                '"-L\\"${CUDAToolkit_LIBRARY_DIR}/stubs\\"")',
            ]
        if self.needs_device_link():
            lines += [
                f"set_property(TARGET {label} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS ON)",
                f"target_link_options({label} PRIVATE "
                f"{_options('DEVICE_LINK', self.device_link_flags or [])})",
            ]

        # A source that is reached through a link of its own still includes its neighbours.
        neighbours = [
            f"-I{plain_path(os.path.dirname(source))}"
            for source, path in zip(self.sources, paths)
            if os.path.basename(source) != os.path.basename(path)
        ]
        for language in sorted(self.languages()):
            flags = _options(
                f"$<COMPILE_LANGUAGE:{language}>", neighbours + self.flags_for(language)
            )
            lines.append(f"target_compile_options({compiled} PRIVATE {flags})")
        lines += [
            # In a file, CMake cannot reorder or unescape them. They go before torch's libraries.
            f"get_property(links TARGET {label} PROPERTY LINK_LIBRARIES)",
            f"set_target_properties({label} PROPERTIES OUTPUT_NAME {_literal(self.name)}",
            f"  LIBRARY_OUTPUT_DIRECTORY {label} RUNTIME_OUTPUT_DIRECTORY {label}",
            f'  LINK_LIBRARIES "-Wl,--push-state @{label}.link -Wl,--pop-state;${{links}}")',
        ]
        return "".join(f"{line}\n" for line in lines)
