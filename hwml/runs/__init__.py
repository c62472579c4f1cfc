"""Experiments: planning them, running them, and keeping their record."""
