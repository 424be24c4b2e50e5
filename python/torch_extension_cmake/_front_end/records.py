"""JSON files that appear whole or not at all, and read as absent if they are damaged."""

from __future__ import annotations

import json
import uuid
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any


def read_record(path: Path) -> Any:
    with suppress(OSError, ValueError):
        checksum, _, text = path.read_bytes().partition(b"\n")
        if int(checksum) == zlib.crc32(text):
            return json.loads(text)
    return None


def write_record(path: Path, value: object) -> None:
    text = json.dumps(value).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"draft-{uuid.uuid4().hex}")
    draft.write_bytes(b"%d\n%s" % (zlib.crc32(text), text))
    draft.replace(path)
