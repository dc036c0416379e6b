"""The command render."""
