"""The command plot, and the columns of a history."""
