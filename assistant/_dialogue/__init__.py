"""Events, trackers, policies and responses. Pure: nothing here does I/O."""
