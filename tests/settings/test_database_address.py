import pytest

from di_desktop.domain.errors import ProductError
from di_desktop.settings.database import Address, parse_address
from di_desktop.settings.preferences import load_settings, settings_path


@pytest.mark.parametrize(
    ("url", "address", "is_local"),
    [
        ("postgresql://db.example.org/boneage", Address("db.example.org", 5432, "boneage", "", {}), False),
        ("postgresql://li%40h@[::1]:6/a%20b", Address("::1", 6, "a b", "li@h", {}), True),
        ("postgresql:///a", Address("", 5432, "a", "", {}), True),
        ("postgresql://%2Frun%2FPg/a", Address("/run/Pg", 5432, "a", "", {}), True),
        ("postgresql://localhost/a?host=db.example.org&port=7", Address("db.example.org", 7, "a", "", {}), False),
        ("postgresql://localhost.example.org/a", Address("localhost.example.org", 5432, "a", "", {}), False),
        ("postgresql://localhost/a?sslmode=disable", Address("localhost", 5432, "a", "", {"sslmode": "disable"}), True),
    ],
)
def test_an_address_is_read(url, address, is_local):
    assert (parse_address(url), address.is_local) == (address, is_local)


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("postgresql://li:secret@db/a", "password"),
        ("postgresql://li:secret/x@db/a", "look like"),
        ("postgresql://db/a?pass%77ord=secret", "password"),
        ("postgresql://db/a?sslmode=require", "verified TLS"),
        ("postgresql://localhost/a?host=db&sslmode=disable", "verified TLS"),
        ("postgresql://localhost/a?hostaddr=192.0.2.1", "no options but"),
        ("postgresql://db/a?service=secret", "no options but"),
        ("postgresql:///a?host=/run,db", "look like"),
        ("postgresql://db", "look like"),
        ("host=db password=secret", "look like"),
        ("", "look like"),
    ],
)
def test_a_bad_address_is_refused_and_not_repeated(url, said):
    settings_path().parent.mkdir()
    settings_path().write_text(f'{{"database": "{url}"}}')
    with pytest.raises(ProductError, match=said) as raised:
        load_settings()
    assert "secret" not in str(raised.value.message)
