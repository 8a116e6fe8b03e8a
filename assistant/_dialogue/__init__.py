"""Dialogue logic: policies, slot mappings, loops and responses. Nothing here does I/O."""
