"""Entity extraction."""
