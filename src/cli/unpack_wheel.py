"""Unpack the files of a wheel that doctor reads. Arguments: the wheel, an empty folder."""

import re
import resource
import sys
import zipfile

LARGEST_CONTENT = 4 << 30
MOST_FILES = 100_000
MOST_MEMORY = 200 << 20
WANTED = r".*(\.so(\.[0-9.]+)?|\.py|\.dist-info/(METADATA|RECORD))"


def unpack(path: str, folder: str) -> None:
    with zipfile.ZipFile(path) as wheel:
        members = [member for member in wheel.infolist() if re.fullmatch(WANTED, member.filename)]
        # zipfile writes no more than a member declares, and nothing outside the folder.
        if sum(member.file_size for member in members) > LARGEST_CONTENT:
            sys.exit("its libraries unpack to more than 4 GiB")
        if len(members) > MOST_FILES:
            sys.exit("it holds more than 100,000 files")
        wheel.extractall(folder, members)


def main() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    try:
        unpack(*sys.argv[1:])
    except MemoryError:
        sys.exit("unpacking it takes more than 200 MiB of memory")
    except Exception as error:  # each compression method has errors of its own
        sys.exit(f"not a readable wheel: {error}")


if __name__ == "__main__":
    main()
