"""Plans and trains the pipeline that understands messages."""
