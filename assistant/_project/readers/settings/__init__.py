"""Reads config.yml, endpoints.yml and credentials.yml."""
