"""The command export, with a module for each kind of file."""
