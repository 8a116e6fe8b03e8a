"""Size limits on authors' files. Each is far above what a real project needs."""

MAX_FILE_BYTES = 64 * 2**20
MAX_NESTING = 64
MAX_ALIASED_VALUES = 1_000_000  # in one YAML file, once its aliases are expanded
MAX_FILES = 20_000  # in one folder and those below it
