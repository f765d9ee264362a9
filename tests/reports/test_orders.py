import ast
import re
from dataclasses import replace
from pathlib import Path
from string import Formatter

import pytest

import di_desktop
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.reports.build import build_report
from di_desktop.reports.orders import without_orders
from di_desktop.reports.text import report_text
from di_desktop.settings.translation import catalogue, translate
from tests.reports.readings import placement, reading, rescored, unscored
from tests.reports.test_pdf import SIGNATURE
from tests.workflow.day import off_joints

CUT_OFF = msg("The wrist is cut off. Use an image that shows the hand from the fingertips to the distal radius.")
DOUBTFUL = off_joints(rescored(reading(), placement(), pip2=190), 1)


@pytest.mark.parametrize(
    ("hand", "statement", "order"),
    [
        (DOUBTFUL, "so its score is unreliable: A5 (DIP joint V).", "Move or exclude it."),
        (DOUBTFUL, "Scored far from the other joints: B2 (PIP joint II).", "Check the image there."),
        (unscored(refusal=CUT_OFF, final=FinalChoice(Origin.READER, months=120)), "The wrist is cut off.", "Use an"),
        (reading(study=replace(reading().study, dates_modified=True)), "its dates were modified.", "Confirm or"),
        (reading(), "not a certified medical device.", "must check"),
    ],
)
@pytest.mark.parametrize("anonymous", [False, True])
def test_a_draft_tells_its_reader_what_to_do_and_the_signed_report_only_what_is(hand, statement, order, anonymous):
    draft, signed = (build_report(hand, signature=each, anonymous=anonymous) for each in (None, SIGNATURE))
    assert f"{statement} " in report_text(draft, "en")
    assert order in report_text(draft, "en")
    assert f"{statement}\n" in report_text(signed, "en")
    assert order not in report_text(signed, "en")
    assert not re.search("请|须", report_text(signed, "zh_CN"))


def test_quoted_text_stays_whole():
    quoted = without_orders(Message("It says {text}. Check it.", (("text", "No. Use this. 好。请看。"),)))
    assert str(quoted) == "It says No. Use this. 好。请看。."


@pytest.mark.parametrize(
    "source", ["analysis/triage.py", "reports/remarks.py", "clinical/growth/*.py", "imaging/**/*.py"]
)
def test_every_order_that_a_warning_can_hold_is_known_in_both_languages(source):
    trees = (ast.parse(path.read_bytes()) for path in Path(di_desktop.__file__).parent.glob(source))
    texts = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    templates = [key for key, text in catalogue("zh_CN").items() if key in texts and re.search("请(?!勿)", text)]
    assert templates
    for template in templates:
        fields = tuple((field, "x") for _, field, _, _ in Formatter().parse(template) if field)
        stated = without_orders(Message(template, fields))
        assert "请" not in translate(stated, "zh_CN"), template
