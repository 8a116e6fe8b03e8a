"""Every Action subclass in this package is loaded."""
