"""Loads the agents and tasks that the flags name."""

import argparse
from typing import Any

from assistant._threads import use_one_blas_thread
from assistant.sources._agent import Agent
from assistant.sources._registry import load_agent, load_mixture
from assistant.sources._task import Mixture

use_one_blas_thread()


def agent_options(arguments: argparse.Namespace) -> dict[str, Any]:
    decoding = "inference", "topk", "topp", "temperature"
    return _given(arguments, *decoding, "stub_actions", "actions", "stray_rate", "endpoints")


def task_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return _given(arguments, "fromfile_datapath", "jsonfile_datapath", "endpoints")


def agent_of(arguments: argparse.Namespace) -> Agent:
    return load_agent(arguments.model, arguments.model_file, **agent_options(arguments))


def tasks_of(arguments: argparse.Namespace, datatype: str) -> Mixture:
    chosen, weights = arguments.datatype or datatype, arguments.multitask_weights
    return load_mixture(arguments.task, chosen, weights, **task_options(arguments))


def all_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {key: value for key, value in vars(arguments).items() if key != "handler"}


def limit(count: int) -> int | None:
    return None if count < 0 else count


def _given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}
