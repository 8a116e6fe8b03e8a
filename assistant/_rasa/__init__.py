"""Stand-ins for Rasa's Python modules, so that code written for them imports unchanged."""
