"""The `assistant` command, one module a subcommand."""
