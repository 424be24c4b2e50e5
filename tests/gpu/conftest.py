import pytest

from support import run


@pytest.fixture(scope="session")
def capability(torch_python):
    code = "import torch; print('%d%d' % torch.cuda.get_device_capability())"
    return run(torch_python, "-c", code).split()[-1]
