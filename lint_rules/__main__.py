"""The process behind `lintwrap` and `python -m lint_rules`."""

import gc
import os
import sys


def run() -> None:
    # On one small file, collecting during the imports and at exit would take a tenth of the run.
    gc.disable()
    from lint_rules.frontends.cli.main import main

    status = main()
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    # The working folder is first on the path, where a checked `argparse.py` would be run as ours.
    if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]
    run()
