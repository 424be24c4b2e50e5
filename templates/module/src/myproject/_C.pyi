from torch import Tensor

class MovingAverage:
    """An exponential moving average of tensors."""

    def __init__(self, decay: float) -> None: ...
    def update(self, sample: Tensor) -> Tensor:
        """Take in a sample, and return the new average."""

    @property
    def decay(self) -> float: ...
