"""What the bundle's programs run."""

import os
import sys

from di_desktop.cli.main import main

if sys.stdout is None:  # The window's program on Windows has no console.
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
sys.exit(main())
