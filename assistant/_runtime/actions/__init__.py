"""Runs actions: responses, forms, default actions and custom code."""
