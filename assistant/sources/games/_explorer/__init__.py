"""The explorer: a search over saved states, in the manner of Go-Explore."""
