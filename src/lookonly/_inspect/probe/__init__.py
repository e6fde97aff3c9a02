"""Turns live objects into plain records.

This package uses the standard library of Python 3.9 and relative imports only, because its source is
also sent to kernels and interpreters that have no lookonly.
"""
