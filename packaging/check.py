"""Sets everything up, then runs the tests. Arguments go to pytest."""

import sys

from environment import (
    QT_PACKAGES,
    as_root,
    install_python_packages,
    install_system_packages,
    missing_system_packages,
    run,
)

TEST_PACKAGES = ["dcmtk", "dicom3tools", "iproute2", "orthanc", "orthanc-dicomweb"]

if missing_system_packages(["orthanc"]):
    # Its package would start a server on every interface. The tests start their own, on loopback.
    as_root("systemctl", "mask", "orthanc.service")
install_system_packages(QT_PACKAGES + TEST_PACKAGES)
install_python_packages("dev")
sys.exit(run("python", "-m", "pytest", *sys.argv[1:]))
