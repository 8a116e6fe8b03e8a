"""The typed model of what authors write, the same for every dialect."""
