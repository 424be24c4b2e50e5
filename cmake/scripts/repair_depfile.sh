#!/bin/sh
# A launcher for nvcc with Clang as its host. nvcc copies Clang's octal escapes for non-ASCII
# letters into the depfile; no such file exists, so every build would compile again.
"$@" || exit
while [ $# -gt 1 ] && [ "$1" != -MF ]; do
  shift
done
if [ $# -gt 1 ] && grep -q '\\[23][0-7][0-7]' "$2"; then
  escaped=$(sed 's/\\/\\\\/g; s/\\\\\([23][0-7][0-7]\)/\\0\1/g' "$2") && printf '%b\n' "$escaped" >"$2"
fi
