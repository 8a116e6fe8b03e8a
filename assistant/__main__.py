import sys

# Run straight from a wheel or a clone, no installer has checked the version.
if sys.version_info < (3, 11):  # noqa: UP036
    raise SystemExit(f"{sys.executable} is too old. Use Python 3.11 or newer.")

from assistant._cli.main import main

raise SystemExit(main())
