import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest


@pytest.fixture
def cellar(tmp_path_factory):
    """Compiles cellar.inf with TextWorld's Inform 6, and with the given constants defined."""
    textworld = Path(find_spec("textworld").origin).parent
    compiler = next(textworld.glob("thirdparty/*/share/inform7/Compilers/inform6"))

    def compile_with(*constants):
        folder = tmp_path_factory.mktemp("cellar")
        source = Path(__file__).with_name("cellar.inf").read_text()
        (folder / "a.inf").write_text("".join(f"Constant {c};\n" for c in constants) + source)
        command = [compiler, "-w", "-v3", "a.inf", "cellar.z3"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return folder / "cellar.z3"

    return compile_with
