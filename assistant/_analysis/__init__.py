"""Explains and summarises conversations, and turns them into stories."""
