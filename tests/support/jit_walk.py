"""Takes seeded random steps against the JIT cache, and checks every result against a model.

Usage, in an empty folder and with a Python that has torch and the package: jit_walk.py SEED STEPS
"""

import collections
import ctypes
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

from torch_extension_cmake.cpp_extension import load

CACHE = Path("cache").absolute()
# Each gives one digit of the library's value. `local` hides `default`, and `current` is a link.
TEXTS = {
    "main.cpp": '#include "config.h"\n#include <versioned.h>\nextern "C" int archived();\n'
    'extern "C" int value() { return %d + 10 * CONFIG + 100 * VERSIONED + 1000 * FLAG + 10000 * archived(); }\n',
    "default/config.h": "#define CONFIG %d\n",
    "local/config.h": "#define CONFIG %d\n",
    "one/versioned.h": "#define VERSIONED %d\n",
    "two/versioned.h": "#define VERSIONED %d\n",
    "flags.rsp": "-DFLAG=%d\n",
    "lib/archived.c": "int archived(void) { return %d; }\n",
}


def build_and_call():
    flags = {
        "extra_cflags": ["@flags.rsp", "-isystem", "current"],
        "extra_ldflags": ["-Llib", "-larchived"],
    }
    library = load(
        "walk",
        "main.cpp",
        extra_include_paths=["local", "default"],
        is_python_module=False,
        **flags,
    )
    return ctypes.CDLL(library).value()


def start_load():
    """In a process of its own, which loads the files as they are on disk."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        os.setsid()
        try:
            os.write(writer, str(build_and_call()).encode())
        except Exception as error:
            os.write(writer, repr(error).encode()[:4000])
        os._exit(0)
    os.close(writer)
    return child, reader


def finish_load(child, reader):
    os.waitpid(child, 0)
    with open(reader) as pipe:
        return pipe.read()


class Walk:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.digits, self.history = {}, []
        for name in TEXTS:
            self.put(name, 1)
        self.point_at("one")

    def put(self, name, digit):
        path = Path(name)
        path.parent.mkdir(exist_ok=True)
        if digit is None:
            path.unlink(missing_ok=True)
        else:
            path.write_text(TEXTS[name] % digit)
        if name == "lib/archived.c":
            subprocess.run(
                "cc -fPIC -c archived.c && ar rc libarchived.a archived.o",
                shell=True,
                cwd="lib",
                check=True,
            )
            path = Path("lib/libarchived.a")
        if digit is not None and self.random.random() < 0.5:
            os.utime(path, (1, 1))  # as an archive or `cp -p` may leave it
        self.digits[name] = digit

    def point_at(self, folder):
        Path("current").unlink(missing_ok=True)
        Path("current").symlink_to(folder)

    def expected(self):
        digits = self.digits
        config = digits["local/config.h"] or digits["default/config.h"]
        versioned = digits[f"{os.readlink('current')}/versioned.h"]
        return f"{digits['lib/archived.c']}{digits['flags.rsp']}{versioned}{config}{digits['main.cpp']}"

    def edit(self):
        name = self.random.choice(list(TEXTS))
        self.history.append((name, self.digits[name]))
        self.put(name, self.random.randint(1, 9))

    def undo(self):
        if self.history:
            self.put(*self.history.pop())

    def touch(self):
        files = [path for path in [*map(Path, TEXTS), *CACHE.rglob("*.o")] if path.exists()]
        os.utime(self.random.choice(files), (time.time() + self.random.choice([-9e4, 0, 9e4]),) * 2)

    def swap(self):
        if self.random.random() < 0.5:
            self.point_at({"one": "two", "two": "one"}[os.readlink("current")])
        else:
            self.put(
                "local/config.h",
                None if self.digits["local/config.h"] else self.random.randint(1, 9),
            )

    def kill(self):
        self.edit()
        child, reader = start_load()
        time.sleep(self.random.uniform(0.02, 1.5))
        self.random.choice([os.kill, os.killpg])(child, signal.SIGKILL)
        finish_load(child, reader)

    def edit_during_build(self):
        self.edit()
        running = start_load()
        time.sleep(self.random.uniform(0, 1))
        self.edit()
        finish_load(*running)  # Either value is right for this one.

    def damage(self):
        pattern = self.random.choice(["result-*/*", "record-*", "*.o", "*"])
        files = sorted(path for path in CACHE.rglob(pattern) if path.is_file())
        # Of many results and records, the newest are in use.
        if pattern.startswith("re"):
            files = sorted(files, key=lambda path: path.stat().st_ctime_ns)[-2:]
        if files:
            path = self.random.choice(files)
            content, middle = path.read_bytes(), path.stat().st_size // 2
            path.write_bytes(
                self.random.choice(
                    [b"", content[:middle], content[:middle].ljust(len(content), b"\0")]
                )
            )


def main(seed, count):
    os.environ["TORCH_EXTENSIONS_DIR"] = str(CACHE)
    walk, taken = Walk(seed), collections.Counter()
    steps = [
        walk.edit,
        walk.undo,
        walk.touch,
        walk.swap,
        walk.kill,
        walk.edit_during_build,
        walk.damage,
    ]
    for number in range(count):
        step = walk.random.choices(steps, [4, 3, 4, 2, 1, 1, 3])[0]
        step()
        taken[step.__name__] += 1
        found = finish_load(*start_load())
        assert found == walk.expected(), (
            f"step {number}, {step.__name__}: {found!r} is not {walk.expected()}"
        )
    print(count, "right results:", dict(taken))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
