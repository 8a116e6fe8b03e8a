"""What authors write, as one typed model, and the readers of each dialect."""
