"""`python -m lint_rules`."""

import os
import sys

if __name__ == "__main__":
    # Python put the working folder first on the path, where a checked `argparse.py` would be run as ours.
    if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]

    from lint_rules.cli import main

    sys.exit(main())
