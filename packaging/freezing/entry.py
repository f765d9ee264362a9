"""What the bundle's programs run."""

import sys

from di_desktop.cli.main import main

sys.exit(main())
