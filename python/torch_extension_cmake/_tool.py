"""Questions to the torchext program that pip installed with this package."""

from __future__ import annotations

import json
import subprocess
import sys
from typing import Any

from ._installation import prefix


class ToolError(Exception):
    pass


def ask(
    command: str,
    *arguments: str,
    python: str = sys.executable,
    text: str = "",
    env: dict[str, str] | None = None,
) -> Any:
    """The command's JSON, about the torch of `python`. Its progress goes to standard error."""
    result = subprocess.run(
        [prefix() / "bin/torchext", command, "--json", f"--python={python}", *arguments],
        input=text.encode(errors="replace"),
        stdout=subprocess.PIPE,
        stderr=None if "--install" in arguments else subprocess.PIPE,
        env=env,
    )
    if result.returncode not in (0, 1):
        raise ToolError((result.stderr or b"").decode(errors="replace").strip())
    return json.loads(result.stdout)


def first_error(findings: list[dict[str, str]], most_lines: int = 12) -> str:
    """As the tool prints it, with at most so many lines of its message; "" if there is none."""
    for finding in findings:
        if finding["severity"] == "error":
            message = finding["message"].splitlines()[:most_lines]
            heading = f"{finding['file']} [{finding['code']}]: ".lstrip()
            return heading + "\n".join([*message, finding["fix"]])
    return ""


def cause_in(log: str, python: str = sys.executable, env: dict[str, str] | None = None) -> str:
    """The finding that a failed build should end with; "" if its log names no known cause."""
    try:
        return first_error(
            ask("explain", python=python, text=log, env=env)["findings"], most_lines=1
        )
    except ToolError:  # as without a torch, which the log itself then reports
        return ""
