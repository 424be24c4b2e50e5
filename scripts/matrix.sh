#!/usr/bin/env bash
# Tests every supported kind of torch install, and three real extensions. Arguments go to pytest.
# With --proof, compares programs built with and without lean headers instead.
# The installs take about 40 GB, in $TORCHEXT_ENVS.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
need_test_tools

need_venv pip-newest torch numpy
need_venv pip-2.11 torch==2.11.0 numpy pytest wheel packaging einops ninja
need_venv pip-2.5 torch==2.5.1 numpy
need_conda_env conda-2.1 'pytorch=2.1.2=cpu*'
need_conda_env conda-2.6 'pytorch=2.6.0=cpu*'
need_conda_env conda-2.14 'pytorch=2.14.1=cpu*'
CONDA_OVERRIDE_CUDA=13.0 need_conda_env libtorch-2.10 'libtorch=2.10.0=cuda130*'
need_venv pip-extensions torch==2.11.0 torchvision==0.26.0 torchaudio==2.11.0 torchao==0.17.0 \
  torchrl==0.12.0 vesin-torch==0.6.2 sphericart-torch==2.0.2
need_conda_env conda-extensions 'pytorch=2.7.1=cpu*' torchvision torchaudio pytorch_scatter \
  pytorch_cluster pytorch_sparse
need_venv pybind11-2.13 'pybind11==2.13.*'
need_conda_env cuda-12 cuda-version=12.9 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl
need_venv cuda-13 'cuda-toolkit[nvcc,nvvm,crt,cccl,cudart]==13.0.2'
need_conda_env gcc-13 'gxx_impl_linux-64=13'
need_conda_env gcc-15 'gxx_impl_linux-64=15'
need_conda_env actionlint actionlint

if [[ ${1:-} == --proof ]]; then
  exec "${pytest[@]}" tests/proof "${@:2}"
fi
exec "${pytest[@]}" tests/matrix "$@"
