"""Turns a project into a model archive. Only this package needs torch or scikit-learn."""
