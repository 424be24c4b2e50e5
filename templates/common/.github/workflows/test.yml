name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      # The runner has no GPU: CUDA code is compiled for one architecture, and its tests are skipped.
      TORCH_CUDA_ARCH_LIST: "8.0"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install torch, its nvcc and the build requirements
        run: |
          python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")' > "$RUNNER_TEMP/build.txt"
          pip install --no-cache-dir torch "cuda-toolkit[nvcc,nvvm,crt,cccl]" -r "$RUNNER_TEMP/build.txt"
      - name: Build
        run: pip install --no-build-isolation -C build-dir=build ".[test]"
      - name: Test
        run: |
          ctest --test-dir build --output-on-failure
          pytest
