import pytest

from di_desktop.records.names import may_be_shortened, names_agree


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("Doe^Sam", "DOE^SAM^J^^", True),
        ("Doe^Sam^J.", "Doe^Sam^J^^Jr", True),
        ("Doe Sam", "Doe^Sam^J", True),
        ("Li^Wei=李^伟", "Li^Wei", True),
        ("Li^Wei=李^伟", "李伟", True),
        ("Li^Wei", "=李^伟", None),
        ("Doe^Sam", "", None),
        ("Li^Wei=李^伟", "Li^Wei=李^薇", False),
        ("Li^Wei", "Li^Wei Ming", False),
        ("Doe^Sam^J", "Doe^Sam^K", False),
        ("Doe^Sam", "Doe^Samuel", False),
        ("Doe^Sam", "李^伟", False),
        ("Doe", "^Kim", False),
    ],
)
def test_only_what_both_names_have_is_compared(one, other, agree):
    assert names_agree(one, other) is names_agree(other, one) is agree


def test_a_shortened_name_is_told_from_a_twins():
    assert may_be_shortened("Doe^Sam", "Doe^Samuel")
    assert not may_be_shortened("Doe^Sam", "Doe^Kim")
