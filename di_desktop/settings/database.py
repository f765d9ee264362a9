"""The address of a shared archive."""

from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

_OPTIONS = {"host", "port", "user", "sslmode", "sslrootcert", "sslcrl", "sslcert", "sslkey", "krbsrvname", "passfile"}
_VERIFIED = "verify-full"
_FORM = "`database` must look like postgresql://server.example.org/boneage"


@dataclass(frozen=True)
class Address:
    host: str
    """A name, an IP address or the folder of a socket. Empty stands for this computer's usual socket."""
    port: int
    database: str
    login: str
    """Empty stands for the name of the user's account on this computer."""
    options: dict[str, str]

    @property
    def is_local(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host in ("", "localhost") or self.host.startswith("/")


def parse_address(url: str) -> Address:
    """Reads a `postgresql://` URL. Its ValueError never repeats the URL, which may hold a password."""
    try:
        parts = urlsplit(url)
        options = {unquote(key): unquote(value) for key, _, value in (o.partition("=") for o in parts.query.split("&"))}
        options.pop("", None)
        port = int(options.pop("port", "") or parts.port or 5432)
    except ValueError:
        raise ValueError(_FORM) from None
    if parts.password is not None or {"password", "sslpassword"} & set(options):
        raise ValueError("`database` must not hold a password")
    if set(options) - _OPTIONS:
        raise ValueError(f"`database` takes no options but {', '.join(sorted(_OPTIONS))}")
    host, database = options.pop("host", "") or unquote(parts.hostname or ""), unquote(parts.path[1:])
    is_one_database = database and "," not in host and not {"@", "\0"} & set(database) and not parts.fragment
    if parts.scheme not in ("postgresql", "postgres") or not is_one_database or not 0 < port < 65536:
        raise ValueError(_FORM)
    address = Address(host, port, database, options.pop("user", "") or unquote(parts.username or ""), options)
    if not address.is_local and options.get("sslmode", _VERIFIED) != _VERIFIED:
        raise ValueError(f"`database` on another computer needs verified TLS: leave out sslmode, or give {_VERIFIED}")
    return address
