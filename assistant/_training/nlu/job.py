"""What training any one step starts from."""

from dataclasses import dataclass
from functools import cached_property

from assistant._project.model.nlu_data import NluData
from assistant._training.config.pipeline import NluPlan
from assistant._training.nlu.reading import TextReader
from assistant._training.progress import Progress

StepFiles = dict[str, bytes] | None  # None where the data leaves a step nothing to do


@dataclass(frozen=True)
class Job:
    data: NluData
    plan: NluPlan
    reader: TextReader
    progress: Progress

    @property
    def seed(self) -> int:
        return self.plan.seed % 2**32

    @cached_property
    def annotated(self) -> set[str]:
        return {mark.entity for example in self.data.examples for mark in example.entities}
