"""Plots, pictures and tables from the results of Pliant: the program pliant-post."""
