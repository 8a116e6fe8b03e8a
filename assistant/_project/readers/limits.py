"""How much the readers take, each limit far above any real project."""

MAX_FILE_BYTES = 64 * 2**20
MAX_NESTING = 64
MAX_ALIASED_VALUES = 1_000_000  # that the aliases of one YAML file stand for, once expanded
MAX_FILES = 20_000  # in one folder and those below it
