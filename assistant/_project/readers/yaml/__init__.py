"""Reads YAML: the parser, NLU data, stories and rules."""
