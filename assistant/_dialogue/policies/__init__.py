"""Policies bid for the next action, and the ensemble picks one bid."""
