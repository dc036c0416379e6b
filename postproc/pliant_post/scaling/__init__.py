"""The command scaling, which reads the runs of a study."""
