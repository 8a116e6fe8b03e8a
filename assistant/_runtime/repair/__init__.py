"""A turn with conversation repair: it understands the message and carries out the commands."""
