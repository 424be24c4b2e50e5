import pytest
import torch

from myproject import MovingAverage


def test_starts_at_the_first_sample_and_then_decays():
    average = MovingAverage(decay=0.75)
    assert average.decay == 0.75
    assert average.update(torch.tensor([4.0, 8.0])).tolist() == [4.0, 8.0]
    assert average.update(torch.tensor([0.0, 16.0])).tolist() == [3.0, 10.0]


def test_errors_reach_python():
    with pytest.raises(ValueError, match="decay must be from 0 to 1"):
        MovingAverage(2)
