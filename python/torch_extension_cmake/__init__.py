"""TorchExtension's Python side: a build backend, and a front end for setup.py and JIT builds."""
