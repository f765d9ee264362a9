"""Sets everything up, then opens the window on the sample or, without a display, writes the sample's PDF."""

import os
import sys

from environment import QT_PACKAGES, ROOT, install_python_packages, install_system_packages, run

SAMPLE = ROOT / "resources" / "sample.dcm"

install_system_packages(QT_PACKAGES)
install_python_packages()
if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
    sys.exit(run("di-desktop", SAMPLE))
print(f"There is no display, so the sample's report goes to {ROOT / 'build'}.", flush=True)
sys.exit(run("di-desktop", "assess", SAMPLE, "--pdf", ROOT / "build"))
