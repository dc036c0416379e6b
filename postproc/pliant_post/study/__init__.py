"""jobs/scaling, which makes the runs of a study."""
