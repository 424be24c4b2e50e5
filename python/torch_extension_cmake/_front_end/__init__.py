"""Builds setup.py and JIT extensions through torch_add_extension; see cpp_extension.py."""
