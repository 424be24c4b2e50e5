"""The setup.py front end. setuptools works out each extension's arguments; CMake builds them."""

from __future__ import annotations

import copy
import os
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator, NamedTuple

from setuptools.errors import CompileError
from torch.utils import cpp_extension as torchs

from .cmake import BuildError, circumstances, is_supported
from .extension import links, target_of, uses_torch
from .lock import locked
from .paths import digest
from .target import Target
from .torchs_cuda import settings_for_visible_gpus
from .workspace import Workspace

_TorchsBuildExtension: Any = torchs.BuildExtension


class ExtensionBuildError(CompileError, RuntimeError):  # type: ignore[misc]
    """setuptools looks for the first, and scripts that are written for torch for the second."""


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


def _replaced_part_of_torchs_build(compiler: Any) -> str:
    """What the project or user has put in place of a part that a build by CMake would not call."""
    methods = ["compile", "_compile", "link", "link_shared_object"]
    functions = ["_write_ninja_file", "_run_ninja_build", "_get_cuda_arch_flags"]
    replaced = [f"the compiler's {name}" for name in methods if name in vars(compiler)]
    replaced += [one for one in functions if getattr(torchs, one).__module__ != torchs.__name__]
    replaced += ["nvcc, by PYTORCH_NVCC"] * ("PYTORCH_NVCC" in os.environ)
    return next(iter(replaced), "")


class _Job(NamedTuple):
    extension: Any
    target: Target
    path: str


class BuildExtension(_TorchsBuildExtension):  # type: ignore[misc]
    """torch's BuildExtension, with the build done by torch_add_extension."""

    _waiting: list[_Job] | None = None  # while a graph is gathered
    force: bool
    _rebuilds = False
    _hands_over = not is_supported()

    def finalize_options(self) -> None:
        self._rebuilds = bool(self.force or self.get_finalized_command("build").force)
        super().finalize_options()
        if is_supported():
            self.force = True  # setuptools would go by dates.

    def build_extensions(self) -> None:
        if replaced := _replaced_part_of_torchs_build(self.compiler):
            print(f"This build replaces {replaced}, so it is left to torch.")
            self._hands_over = True
        ours = [extension for extension in self.extensions if self._is_ours(extension)]
        others = [extension for extension in self.extensions if extension not in ours]
        later = [other for other in others if any(links(other, one) for one in ours)]
        self._leave_to_torch([other for other in others if other not in later])
        # An override may go on to use the file, so then each is built when it is asked for.
        gathers = type(self).build_extension is BuildExtension.build_extension
        with _replaced(self, "_waiting", [] if gathers else None):
            with _replaced(self, "extensions", ours), _replaced(self, "parallel", None):
                super(_TorchsBuildExtension, self).build_extensions()
            self._build(self._waiting or [])
        self._leave_to_torch(later)

    def build_extension(self, extension: Any) -> None:
        if not self._is_ours(extension):
            super().build_extension(extension)
            return
        job = self._describe(extension)
        if self._waiting and any(links(extension, one.extension) for one in self._waiting):
            self._build(self._waiting)
            self._waiting.clear()
        if self._waiting is None or extension.optional:
            self._build([job])
        else:
            self._waiting.append(job)

    def _leave_to_torch(self, extensions: list[Any]) -> None:
        if extensions:
            with _replaced(self, "extensions", extensions):
                super().build_extensions()

    def _is_ours(self, extension: Any) -> bool:
        is_sycl = any(str(source).endswith(".sycl") for source in extension.sources)
        return not self._hands_over and not is_sycl and uses_torch(extension)

    def _describe(self, extension: Any) -> _Job:
        """Let setuptools build it with a compiler that only takes note of its arguments."""
        compiled: dict[str, Any] = {}
        linked: dict[str, Any] = {}

        def note_compile(sources: list[str], **arguments: Any) -> list[str]:
            compiled.update(arguments, sources=sources)
            return []

        def note_link(objects: list[str], path: str, **arguments: Any) -> None:
            linked.update(arguments, objects=objects, path=path)

        recorder = copy.copy(self.compiler)
        recorder.compile, recorder.link_shared_object = note_compile, note_link
        with _replaced(self, "compiler", recorder):
            super().build_extension(extension)

        target = target_of(extension, self.compiler, compiled, linked)
        return _Job(extension, target, linked["path"])

    def _build(self, jobs: list[_Job]) -> None:
        if not jobs or getattr(self, "dry_run", False):
            return
        targets = [job.target for job in jobs]
        settings = settings_for_visible_gpus(targets)
        if self.debug:
            settings.append("-DTORCH_EXTENSION_LEAN_HEADERS=OFF")  # Python's own -O3 stays.
        if {"bdist_wheel", "install"} & set(getattr(self.distribution, "commands", [])):
            os.environ["TORCHEXT_ONE_OFF"] = "1"  # No rebuild will follow.
        key = digest([circumstances(targets), settings, [job.path for job in jobs]])
        folder = Path(self.build_temp, key).absolute()
        workspace = Workspace(folder, lambda line: print(line, end="", flush=True), "setup.py")
        try:
            with locked(folder):
                files = workspace.build(targets, settings, verbose=True, force=self._rebuilds).files
        except BuildError as error:
            names = ", ".join(job.extension.name for job in jobs)
            cause = f":\n{error.cause}" if error.cause else "; the cause is above"
            raise ExtensionBuildError(f"building {names} failed{cause}") from None
        for file, job in zip(files, jobs):
            Path(job.path).parent.mkdir(parents=True, exist_ok=True)
            self.copy_file(str(file), job.path)
