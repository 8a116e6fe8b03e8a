"""Reads JSON: NLU data, and the JSON inside a line of another format."""
