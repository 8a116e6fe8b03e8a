"""Intent classification and response selection."""
