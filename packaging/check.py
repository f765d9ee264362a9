"""Sets everything up, then runs the tests; with --wine, as on Windows. Other arguments go to pytest."""

import sys

from environment import QT_PACKAGES, Environment, as_root, install_system_packages, missing_system_packages, own_network
from support import require_support
from wine import WineEnvironment

TEST_PACKAGES = [
    *("dcmtk", "dicom3tools", "iproute2", "mount", "openssl"),
    *("orthanc", "orthanc-dicomweb", "postgresql", "util-linux"),
]


def install_servers() -> None:
    if missing_system_packages(["orthanc"]):
        # Its package would start a server on every interface. The tests start their own, on loopback.
        as_root("systemctl", "mask", "orthanc.service")
    if missing_system_packages(["postgresql"]):
        # Its package would create a cluster and start it, unless this setting is there first.
        settings = "/etc/postgresql-common/createcluster.d"
        as_root("sh", "-c", f"mkdir -p {settings} && echo 'create_main_cluster = false' > {settings}/di-desktop.conf")
    install_system_packages(QT_PACKAGES + TEST_PACKAGES)


require_support()
if "--wine" in sys.argv:
    sys.argv.remove("--wine")
    environment = WineEnvironment()
else:
    install_servers()
    environment = Environment()
environment.install("dev")
prefix = own_network()
if not prefix:
    print("The tests get no network of their own here, so those that start a PACS are skipped.", flush=True)
sys.exit(environment.run("python", "-m", "pytest", *sys.argv[1:], prefix=prefix))
