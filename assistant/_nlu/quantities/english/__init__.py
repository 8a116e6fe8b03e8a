"""The rules that need English words."""
