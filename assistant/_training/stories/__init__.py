"""Compiles stories and rules, and checks them against each other."""
