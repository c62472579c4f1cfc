"""Numerics that more than one family of methods needs."""
