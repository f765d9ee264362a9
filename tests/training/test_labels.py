import pytest

from di_desktop.training.data.labels import DataError, Label, read_labels


def labels(tmp_path, text):
    (tmp_path / "labels.csv").write_text(text, encoding="utf-8")
    return read_labels(tmp_path / "labels.csv")


def test_a_table_saved_by_a_spreadsheet_is_read(tmp_path):
    text = "\ufeffID, Boneage ,male,note\r\n7,120,TRUE,x\r\n,,,\r\n8,13.5,0,\r\n"
    assert labels(tmp_path, text) == [Label("7", 120, True), Label("8", 13.5, False)]


@pytest.mark.parametrize(
    "text",
    [
        "id,boneage,male\n1517.0,138.5,True",
        "id;boneage;male\n1517;138,5;True",
        "id\tboneage\tmale\r1517\t138.5\t1.0\r",
        'Hands, 2026\n\n,id,boneage,male,\n,"1517","138,50",yes,\n,1517,138.5,True',
        "sep=;\nid;boneage;male;note\n1517,00;138.5;TRUE",
    ],
)
def test_every_way_to_save_the_same_label(tmp_path, text):
    assert labels(tmp_path, text) == [Label("1517", 138.5, True)]


def test_an_id_that_is_no_number_stays_as_it_is(tmp_path):
    ids = ["007", "1.2.840.0", "a.0", "12.5"]
    assert [label.id for label in labels(tmp_path, "id,boneage,male\n" + "".join(f"{i},9,0\n" for i in ids))] == ids


@pytest.mark.parametrize("name", ["id_with_point", "semicolons", "tabs"])
def test_the_shared_tables(shared, name):
    assert read_labels(shared / "faults" / f"labels_{name}.csv") == [Label("1517", 138, True)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,age,male\n7,120,True", "columns once: id, boneage, male"),
        ("id,boneage,male\n7,120,", "line 2: male is ''"),
        ("id,boneage,male\n7,120,True\n8,nan,True", "line 3: boneage is nan"),
        ("id,boneage,male\n7,13,5,True", "Line 2 of the table: It has more cells"),
        ('id,boneage,male\n"1,517",120,True', "line 2: id is '1,517'"),
        ("id,boneage,male\n1.52E+11,120,True", "formatted as text"),
        ("id,boneage,male\n7,120,True\n7.0,120,False", "line 3: id 7 has another age or sex"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        labels(tmp_path, text)
