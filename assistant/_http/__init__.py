"""HTTP plumbing for the servers, the channels and calls to services."""
