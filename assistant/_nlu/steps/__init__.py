"""The steps of a pipeline, one a file. `base` says how to add one."""
