"""`assistant.train`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from assistant._training.preparation import ProjectPaths
from assistant._training.progress import Progress
from assistant._training.trainer import DEFAULT_AUGMENTATION, Output, train_project

StrPath = str | PathLike[str]


def train(
    project: StrPath = ".",
    *,
    domain: StrPath | None = None,
    config: StrPath | None = None,
    data: StrPath | Sequence[StrPath] = "data",
    out: StrPath = "models",
    fixed_model_name: str | None = None,
    force: bool = False,
    augmentation: int = DEFAULT_AUGMENTATION,
) -> Path:
    """Trains the bot in the folder `project`, and returns the path of its model archive.

    Relative paths start at `project`. Raises `AssistantError`, listing every problem in the files.
    """
    folder = Path(project)
    paths = [folder / path for path in ([data] if isinstance(data, str | PathLike) else data)]
    files = ProjectPaths.whole(
        folder,
        config=None if config is None else folder / config,
        domain=None if domain is None else folder / domain,
        data=paths,
    )
    output = Output(folder / out, fixed_model_name, force)
    return train_project(files, output, augmentation, Progress())
