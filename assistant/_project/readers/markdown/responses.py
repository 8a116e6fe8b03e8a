"""Reads the responses to retrieval intents, as Rasa 1.x kept them in Markdown."""

from assistant._project.model.domain import Variation
from assistant._project.readers.markdown.lines import Line
from assistant._project.readers.source_file import SourceFile


def read_markdown_responses(
    lines: list[Line], source: SourceFile
) -> dict[str, tuple[Variation, ...]]:
    questions: list[tuple[Line, list[Line]]] = []
    for line in lines:
        if line.marker == "*":
            questions.append((line, []))
        elif line.marker == "-" and questions:
            questions[-1][1].append(line)
        elif not line.is_heading:
            source.warn(
                line.number,
                "this line is ignored. An answer is one line that starts with '- ', "
                "under a line such as '* faq/hours'.",
            )
    responses: dict[str, tuple[Variation, ...]] = {}
    for question, answers in questions:
        name = f"utter_{question.text}"
        if not answers:
            source.warn(question.number, f"'{question.text}' has no answer. Add '- text' below.")
            continue
        variations = (Variation({"text": a.text}, place=source.at(a.number)) for a in answers)
        responses[name] = (*responses.get(name, ()), *variations)
    return responses
