"""Reads, pins and merges wheels; see backend.py and `torchext merge`."""
