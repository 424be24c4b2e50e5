"""Inputs that could exhaust memory. bench/diagnosis.py has their times."""

import pytest

from support import TORCHEXT, run

ERROR = "x.so: undefined symbol: _ZN2at4goneEv"


@pytest.mark.parametrize(
    "filler",
    [
        "yes 'epoch 1, loss 0.25'",
        "tr '\\0' x </dev/zero",
        "seq 1 inf | sed 's/^/x.so: undefined symbol: s/'",
    ],
    ids=["lines", "one line", "errors"],
)
def test_a_gigabyte_of_log_fits_in_256_megabytes(filler):
    last = "echo; echo CUDA error: no kernel image is available"
    command = (
        f"""{{ echo {ERROR}; {filler} | head -c 1G; {last}; }} | (ulimit -v 262144; "$0" explain)"""
    )
    output = run("bash", "-c", command, TORCHEXT, status=1)
    assert "[torch-version]" in output
    assert "[gpu-arch]" in output
