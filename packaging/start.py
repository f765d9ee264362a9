"""Sets everything up, then opens the window on the sample or, without a display, writes the sample's PDF."""

import os
import sys

from environment import QT_PACKAGES, ROOT, Environment, install_system_packages
from support import require_support

SAMPLE = ROOT / "resources" / "sample.dcm"

require_support()
install_system_packages(QT_PACKAGES)
environment = Environment()
environment.install()
if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
    sys.exit(environment.run("di-desktop", SAMPLE))
print(f"There is no display, so the sample's report goes to {ROOT / 'build'}.", flush=True)
sys.exit(environment.run("di-desktop", "assess", SAMPLE, "--pdf", ROOT / "build"))
