"""Shades rods as hair, with NumPy alone."""
