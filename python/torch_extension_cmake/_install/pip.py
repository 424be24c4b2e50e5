"""Runs pip for any interpreter, with its output in one log, and its progress on the terminal."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path


class InstallError(Exception):
    pass


class StepError(InstallError):
    def __init__(self, step: str, output: str) -> None:
        super().__init__(f"{step} failed")
        self.output = output


def without_password(text: str) -> str:
    """For a URL that is to be kept in the installed package."""
    return re.sub(r"(https?://)[^/]*@", r"\1", text)


def _pip_command(python: str) -> list[str]:
    """From 22.3 on, any pip can work on another interpreter. uv's environments have none."""
    for one in (python, sys.executable):
        answer = subprocess.run(
            [one, "-I", "-m", "pip", "--version"], capture_output=True, text=True
        )
        if (found := re.match(r"pip (\d+)\.(\d+)", answer.stdout)) and (
            int(found[1]),
            int(found[2]),
        ) >= (22, 3):
            return [one, "-I", "-m", "pip"]
    if uv := shutil.which("uv"):
        return [uv, "tool", "run", "--quiet", "pip"]
    raise InstallError(f"this needs pip 22.3 or later, or uv. Run: {python} -m ensurepip --upgrade")


def _pick(options: list[str], switches: str, with_values: str) -> list[str]:
    """Those of the user's options that are among these."""
    parser = argparse.ArgumentParser(prog="torchext install", add_help=False, allow_abbrev=False)
    for name in switches.split():
        parser.add_argument(name, action="store_true")
    for names in with_values.split():
        parser.add_argument(*names.split("|"), action="append", default=[])
    picked = []
    for name, values in vars(parser.parse_known_args(options)[0]).items():
        option = f"--{name.replace('_', '-')}"
        picked += (
            [option] * values if isinstance(values, bool) else [f"{option}={one}" for one in values]
        )
    return picked


class Pip:
    def __init__(self, python: str, options: list[str], log: Path) -> None:
        self.command = [*_pip_command(python), "--disable-pip-version-check", "--no-input"]
        self.log = log
        self.options = options
        self.index_options = _pick(
            options,
            "--no-index --pre",
            "--index-url|-i --extra-index-url --find-links|-f --trusted-host "
            "--proxy --cert --client-cert --timeout --retries",
        )
        self.place_options = _pick(
            options, "--user --break-system-packages --no-compile", "--target|-t --prefix --root"
        )
        self.build_options = _pick(options, "", "--config-settings|-C")

    def options_to_repeat(self) -> list[str]:
        """Those that a rebuild needs in order to get the same package, from any working folder."""
        options = _pick(
            self.options,
            "--no-index --no-deps",
            "--index-url|-i --extra-index-url --find-links|-f --config-settings|-C",
        )
        for place, (name, _, value) in enumerate(one.partition("=") for one in options):
            if name == "--find-links" and os.path.exists(value):
                options[place] = f"{name}={os.path.abspath(value)}"
        return [without_password(one) for one in options]

    def on(self, python: str, *arguments: object) -> list[str]:
        return [*self.command, "--python", python, *map(str, arguments)]

    def run(
        self,
        step: str,
        command: list[str],
        env: dict[str, str] | None = None,
        cwd: Path | None = None,
    ) -> None:
        """Raises StepError."""
        print(f"  {step}", file=sys.stderr, flush=True)
        lines = []
        with self.log.open("a", encoding="utf-8") as log, subprocess.Popen(
            command,
            env=env,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            for line in process.stdout or []:
                lines.append(line)
                log.write(line)
                if note := re.match(r"\s*note: (\S+: left out .*)", line):
                    print(f"    {note[1]}", file=sys.stderr)
                if done := re.match(r"\s*(\[\d+/\d+\]) ", line):
                    print(
                        f"    {done[1]}",
                        end="\r" if sys.stderr.isatty() else "\n",
                        file=sys.stderr,
                        flush=True,
                    )
        if process.returncode != 0:
            raise StepError(step, "".join(lines))

    def run_to_its_end(self, step: str, command: list[str], **settings: str) -> None:
        """pip undoes a failed install, but not a killed one, so it is shielded from signals."""
        endings = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        handlers = {number: signal.signal(number, signal.SIG_IGN) for number in endings}
        print(f"  {step}", file=sys.stderr, flush=True)
        start = self.log.stat().st_size
        with self.log.open("ab") as log:
            status = subprocess.call(
                command,
                env={**os.environ, **settings},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if status != 0:
            raise StepError(step, self.log.read_bytes()[start:].decode(errors="replace"))
