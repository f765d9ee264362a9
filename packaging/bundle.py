"""Sets everything up, builds a bundle that needs no Python into dist/, and tries it out."""

import sys

from environment import QT_PACKAGES, ROOT, install_python_packages, install_system_packages, own_network, run

STEPS = ROOT / "packaging" / "freezing"

install_system_packages([*QT_PACKAGES, "binutils", "iproute2", "xauth", "xvfb"])
install_python_packages("bundle")
sys.exit(run("python", STEPS / "freeze.py") or run("python", STEPS / "try_out.py", prefix=own_network()))
