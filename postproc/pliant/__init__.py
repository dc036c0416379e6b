"""Pliant in Python."""
