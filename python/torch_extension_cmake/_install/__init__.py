"""`torchext install`: builds packages from source for the active torch, with pip."""
