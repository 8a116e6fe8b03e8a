"""The warning that a bot's examples are not in its declared language."""

import pytest

from assistant._project.checks.language import check_language
from assistant._project.loading import load_project
from assistant._project.problems import Problems

EXAMPLES = {
    "en": "book a table|reserve two seats tonight|opening hours|show menu|cancel booking|thanks",
    "es": "quiero reservar una mesa|¿a qué hora abren ustedes?|muéstrame la carta, por favor",
    "el": "θέλω να κλείσω ένα τραπέζι|τι ώρα ανοίγετε σήμερα|δείξε μου τον κατάλογο παρακαλώ",
    "vi": "tôi muốn đặt một bàn tối nay|mấy giờ nhà hàng mở cửa|cho tôi xem thực đơn được không",
    "de": "ich möchte einen Tisch reservieren|wann haben Sie geöffnet|zeig mir die Speisekarte",
}


@pytest.fixture
def warnings(tmp_path):
    def check(config, written_in):
        nlu = "## intent:ask\n- " + EXAMPLES[written_in].replace("|", "\n- ")
        (tmp_path / "nlu.md").write_text(nlu, "utf-8")
        (tmp_path / "config.yml").write_text(f"pipeline: []\n{config}\n")
        problems = Problems()
        project = load_project(problems, config=tmp_path / "config.yml", nlu=[tmp_path / "nlu.md"])
        check_language(project.config, project.nlu, problems)
        return [str(problem) for problem in problems.warnings]

    return check


@pytest.mark.parametrize(
    ("declared", "written_in"),
    [("en", "es"), ("en", "el"), ("en", "vi"), ("en.", "en"), ("de", "en"), ("sp", "es")],
)
def test_the_warning_gives_the_line_to_change(warnings, declared, written_in):
    [warning] = warnings(f"language: {declared}", written_in)
    assert "config.yml:2" in warning
    assert f"'language: {written_in}'" in warning


def test_with_no_language_the_warning_gives_the_line_to_add(warnings):
    [warning] = warnings("", "de")
    assert "Add to config.yml 'language: de'" in warning


@pytest.mark.parametrize(
    ("declared", "written_in"),
    [*zip(EXAMPLES, EXAMPLES, strict=True), ("es_MX", "es"), ("EN-gb", "en"), ("xx", "el")],
)
def test_a_language_that_fits_gets_no_warning(warnings, declared, written_in):
    assert warnings(f"language: {declared}", written_in) == []
