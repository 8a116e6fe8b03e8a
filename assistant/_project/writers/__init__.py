"""Writers of 3.x YAML and of Markdown. Reading what they write gives back what they were given."""
