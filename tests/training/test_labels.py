import pytest

from di_desktop.training.labels import DataError, Label, read_labels


def labels(tmp_path, text):
    (tmp_path / "labels.csv").write_text(text, encoding="utf-8")
    return read_labels(tmp_path / "labels.csv")


def test_a_table_saved_by_a_spreadsheet_is_read(tmp_path):
    text = "\ufeffID, Boneage ,male,note\r\n7,120,TRUE,x\r\n,,,\r\n8,13.5,0,\r\n"
    assert labels(tmp_path, text) == [Label("7", 120, True), Label("8", 13.5, False)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id;boneage;male\n7;120;True", "with commas"),
        ("id,boneage,male\n7,120,", "line 2: male is ''"),
        ("id,boneage,male\n7,120,True\n8,nan,True", "line 3: boneage is nan"),
        ("id,boneage,male\n7,13,5,True", "4 cells"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        labels(tmp_path, text)
