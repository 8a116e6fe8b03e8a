"""Turns config.yml into the NLU steps and policies to train."""
