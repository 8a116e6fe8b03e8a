"""`assistant inspect`, `assistant interactive` and `assistant visualize`."""

import argparse
import subprocess
import threading
from pathlib import Path

from assistant._cli import flags
from assistant._errors import AssistantError


def add_command(commands: flags.Commands) -> None:
    for name, summary, view in (
        ("inspect", "chat in a web page that shows the bot's reasons, and teach it", ""),
        ("interactive", "the same page, opened for teaching", "#teach"),
    ):
        parser = flags.add_parser(commands, name, summary, _inspect)
        parser.set_defaults(view=view)
        parser.add_argument("-p", "--port", type=int, default=5006, help="default: 5006")
        parser.add_argument("--no-browser", action="store_true", help="only print the address")
        flags.add_part_and_model(parser, "core", argparse.SUPPRESS)  # the page teaches both parts
        flags.add_project_flags(parser)
        parser.add_argument("-s", "--stories", type=Path, metavar="PATH", help="added to --data")
        flags.add_action_flags(parser)

    parser = flags.add_parser(commands, "visualize", "draw the stories and rules", _visualize)
    flags.add_project_flags(parser)
    parser.add_argument("-s", "--stories", type=Path, metavar="PATH", help="default: --data")
    flags.add_path_flag(parser, "--out", default="graph.html", metavar="FILE")


def _inspect(arguments: argparse.Namespace) -> None:
    import webbrowser

    from assistant._http.serving import serve
    from assistant._inspector.app import build_app
    from assistant._inspector.review.review import Review
    from assistant._inspector.training import training_command
    from assistant._inspector.workspace import Workspace
    from assistant._model.archive import newest_archive

    flags.resolve_part_and_model(arguments, "core")
    arguments.data += [arguments.stories] if arguments.stories else []
    paths = flags.project_paths(arguments)
    is_untrained = arguments.model == Path("models") and newest_archive(arguments.model) is None
    if is_untrained and subprocess.run(training_command(paths), check=False).returncode:
        raise AssistantError("There is no model to inspect. Mend the errors above.")
    workspace = Workspace(flags.load_engine(arguments, "memory"), paths)

    def show(url: str) -> None:
        if not arguments.no_browser:  # a browser in the terminal blocks until it is closed
            threading.Thread(
                target=webbrowser.open, args=[f"{url}/{arguments.view}"], daemon=True
            ).start()

    app = build_app(workspace, Review(workspace, arguments.endpoints))
    serve(app, host="127.0.0.1", port=arguments.port, title="The inspector", on_ready=show)


def _visualize(arguments: argparse.Namespace) -> None:
    import mimetypes

    from assistant._atomic import write_atomically
    from assistant._inspector.stories.drawing import whole_page
    from assistant._inspector.stories.story_map import StoryMap
    from assistant._project.loading import load_project
    from assistant._project.problems import Problems

    out, paths, problems = arguments.out, flags.project_paths(arguments), Problems()
    if out.is_file() and out.suffix.lower() not in (".html", ".htm"):
        raise AssistantError(f"{out}: this file exists, and is no web page. Choose another --out.")
    if mimetypes.guess_type(out.name)[0] not in (None, "text/html"):
        raise AssistantError(
            f"{out}: the graph is a web page. Name {out.with_suffix('.html')}; a browser can "
            "print that as PDF."
        )
    stories = [arguments.stories] if arguments.stories else paths.stories
    project = load_project(problems, domain=paths.domain, stories=stories)
    problems.raise_errors()
    if not project.stories and not project.rules:
        raise AssistantError(f"{', '.join(map(str, stories))}: there are no stories or rules.")
    write_atomically(out, whole_page(StoryMap(project), Path.cwd().name).encode(errors="replace"))
    print(f"The graph is {out}.")
