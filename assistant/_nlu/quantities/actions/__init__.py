"""What phrases of time mean, in any language: the semantic actions that the rules share."""
