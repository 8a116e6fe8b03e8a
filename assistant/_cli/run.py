"""`assistant run [actions]`."""

import argparse
import logging
from pathlib import Path

from assistant._cli.flags import Commands, add_action_flags, add_model_flag, add_parser, load_engine
from assistant._project.problems import Problems

logger = logging.getLogger(__name__)


def add_command(commands: Commands) -> None:
    parser = add_parser(commands, "run", "serve the bot, or its custom actions, over HTTP", _run)
    parser.add_argument("part", nargs="?", choices=["actions"], help="run the action server")
    add_model_flag(parser)
    add_action_flags(parser)
    parser.add_argument(
        "-i",
        "--interface",
        default="127.0.0.1",
        help="the address to listen on (default: 127.0.0.1, this machine only)",
    )
    parser.add_argument("-p", "--port", type=int, help="default: 5005, or 5055 for actions")
    parser.add_argument(
        "--credentials", type=Path, metavar="FILE", help="default: credentials.yml, if there is one"
    )
    parser.add_argument(
        "--cors", nargs="*", metavar="ORIGIN", help='web origins that may call, or "*" for all'
    )
    parser.add_argument(
        "--enable-api", action="store_true", help="also serve /model/parse and the trackers"
    )


def _run(arguments: argparse.Namespace) -> None:
    cors = [] if arguments.cors is None else arguments.cors or ["*"]
    if arguments.part == "actions":
        _run_actions(arguments, cors)
    else:
        _run_bot(arguments, cors)


def _run_actions(arguments: argparse.Namespace, cors: list[str]) -> None:
    from assistant.sdk._executor import ActionExecutor
    from assistant.sdk._server import serve_actions

    executor = ActionExecutor.load(arguments.actions or "actions", Path())
    port = 5055 if arguments.port is None else arguments.port
    serve_actions(executor, host=arguments.interface, port=port, cors=cors)


def _run_bot(arguments: argparse.Namespace, cors: list[str]) -> None:
    from assistant._project.loading import load_credentials
    from assistant._server.app import build_app, check_channels
    from assistant._serving import serve

    credentials = arguments.credentials or Path("credentials.yml")
    if arguments.credentials or credentials.is_file():
        problems = Problems()
        check_channels(load_credentials(credentials, problems), problems)
        problems.report(logger.warning)
    engine = load_engine(arguments, "durable")
    logger.info("Loaded %s", engine.model.path)
    if engine.model.ensemble is None:
        logger.warning("This model has no dialogue. Use /model/parse, which --enable-api serves.")
    app = build_app(engine, cors=cors, enable_api=arguments.enable_api)
    port = 5005 if arguments.port is None else arguments.port
    serve(app, host=arguments.interface, port=port, title="The assistant")
