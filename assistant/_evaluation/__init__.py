"""Tests a model: on stories, on NLU examples, and in whole conversations."""
