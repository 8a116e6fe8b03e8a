"""Reads the Markdown of Rasa 1.x: NLU data, responses and stories."""
