"""The stage of understanding that needs no context: clauses, their acts, and mentions."""
