"""Where the parts of a trained NLU pipeline are, within the archive's `nlu` folder."""

from assistant._nlu.interpreter import Interpreter

load_interpreter = Interpreter.load
