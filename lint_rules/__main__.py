"""The process behind `lintwrap` and `python -m lint_rules`."""

import atexit
import gc
import os
import sys


def run() -> None:
    # On one small file, collecting during the imports and taking the modules apart at exit would
    # take a tenth of the run. All output is flushed as it is written.
    gc.disable()
    statuses: list[int] = []
    atexit.register(lambda: statuses and os._exit(statuses[0]))  # the first, and so the last to run
    from lint_rules.frontends.cli.main import main

    statuses.append(main())
    sys.exit(statuses[0])


if __name__ == "__main__":
    # The working folder is first on the path, where a checked `argparse.py` would be run as ours.
    if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]
    run()
