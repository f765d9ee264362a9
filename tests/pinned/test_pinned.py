import json

import pytest

from tests.pinned.renew import FOLDER, SCORES, report_texts, sample_scores


def test_the_samples_17_scores_are_as_pinned():
    assert sample_scores() == pytest.approx(json.loads(SCORES.read_bytes()), abs=0.1)


def test_the_reports_read_as_pinned():
    assert report_texts() == {path.name: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.txt")}
