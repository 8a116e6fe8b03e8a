"""What custom actions import."""
