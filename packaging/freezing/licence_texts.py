"""Finds the licence texts that no wheel holds: Python's, Qt's, the system's libraries' and those beneath psycopg."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

HERE = Path(__file__).resolve().parent
PYTHON = Path(sys.base_prefix)
BENEATH_PSYCOPG = {"com_err", "crypt", "crypto", "gssapi_krb5", "k5crypto", "keyutils", "krb5", "krb5support"}
BENEATH_PSYCOPG |= {"lber", "ldap", "pcre", "pq", "sasl2", "selinux", "ssl"}
"""None of these is under the GPL alone."""
DEBIAN_BENEATH_PSYCOPG = ["libcom-err2", "libcrypt1", "libkeyutils1", "libkrb5-3", "libldap-[0-9]*", "libldap2"]
DEBIAN_BENEATH_PSYCOPG += ["libpcre2-8-0", "libsasl2-2", "libselinux1"]


def missing_from(binaries: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """Returns them as PyInstaller's entries. A library beneath psycopg that nobody has looked up stops the build."""
    sources = [Path(source) for _, source, _ in binaries]
    beneath = {re.split(r"[-.]", path.name)[0].removeprefix("lib") for path in sources if _is_beneath_psycopg(path)}
    if unknown := beneath - BENEATH_PSYCOPG:
        raise SystemExit(f"psycopg brings other libraries than before. Look up the licences of {unknown}.")
    texts = {path.stem: path for path in (HERE / "licences").iterdir()}
    texts["Apache-2.0"] = HERE.parents[1] / "LICENSE"
    texts["Python"] = Path(PYTHON if sys.platform == "win32" else sysconfig.get_path("stdlib"), "LICENSE.txt")
    texts |= _of_debian(sources) | _of_conda(sources)
    return [(f"licences/{name}.txt", str(path), "DATA") for name, path in texts.items() if path.is_file()]


def _is_beneath_psycopg(path: Path) -> bool:
    return path.parent.name == "psycopg_binary.libs" or path.parent.match("psycopg_binary/.dylibs")


def _of_debian(sources: list[Path]) -> dict[str, Path]:
    if sys.platform != "linux" or not shutil.which("dpkg-query"):
        return {}
    system = [f"*/{path.name}" for path in sources if str(path).startswith(("/lib/", "/usr/lib/"))]
    owners = subprocess.run(["dpkg-query", "--search", *system], capture_output=True, text=True).stdout
    names = [*re.findall(r"^[^:, ]+", owners, re.M), *DEBIAN_BENEATH_PSYCOPG]
    texts = {path.parent.name: path for name in names for path in Path("/usr/share/doc").glob(f"{name}/copyright")}
    return texts | {"LGPL-2.1": Path("/usr/share/common-licenses/LGPL-2.1")}


def _of_conda(sources: list[Path]) -> dict[str, Path]:
    """A Python from conda-forge comes with its libraries as packages, each with its own licence."""
    texts = {}
    for record in PYTHON.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        if {PYTHON / name for name in package["files"]}.intersection(sources):
            for path in Path(package["extracted_package_dir"], "info", "licenses").absolute().rglob("*"):
                texts[f"{package['name']}-{path.stem}"] = path
    return texts
