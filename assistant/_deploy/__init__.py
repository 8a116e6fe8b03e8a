"""Makes the serving-only environment, and the files that put a bot in a container."""
