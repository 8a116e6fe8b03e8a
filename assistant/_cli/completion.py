"""`assistant completion`, and the answers that its script asks for."""

import argparse
import os

from assistant._cli.flags import Commands, add_parser


def add_command(commands: Commands) -> None:
    parser = add_parser(commands, "completion", "print a script that completes commands", _script)
    parser.add_argument("shell", choices=["bash", "zsh", "fish", "powershell"])


def complete_if_asked(parser: argparse.ArgumentParser) -> None:
    """Prints completions and exits, if the shell has started the process to get them."""
    if "_ARGCOMPLETE" in os.environ:
        import argcomplete

        argcomplete.autocomplete(parser, always_complete_options=False)


def _script(arguments: argparse.Namespace) -> None:
    from argcomplete.shell_integration import shellcode

    print(shellcode(["assistant"], shell=arguments.shell))
