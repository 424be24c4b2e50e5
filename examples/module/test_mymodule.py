import unittest

import mymodule
import torch


class Module(unittest.TestCase):
    def test_mean(self):
        mean = mymodule.RunningMean()
        mean.add(torch.tensor([1.0, 2.0]))
        mean.add(torch.tensor([3.0, 6.0]))
        self.assertEqual(mean.value().tolist(), [2.0, 4.0])

    def test_errors_reach_python(self):
        with self.assertRaisesRegex(RuntimeError, "no sample has been added"):
            mymodule.RunningMean().value()

    def test_takes_types_that_torch_registered(self):
        self.assertEqual(mymodule.type_name(torch.IntType.get()), "int")


if __name__ == "__main__":
    unittest.main(verbosity=2)
