from itertools import pairwise

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from di_desktop.reports.lettering import FONT, drawable
from di_desktop.reports.line_breaks import broken

CHINESE = drawable(
    "骨龄提前 1 岁 9 个月，其 90% 区间跨越了某个界限（中华-05 RUS-CHN），"
    "生长障碍患儿的预测区间更宽，遗传靶身高仅供参考。"
)
ENGLISH = drawable("The bone age is 10 y 6 m, and the predicted height 161.4 cm by Bayley-Pinneau.")


@pytest.mark.parametrize(
    ("text", "wholes"),
    [
        (CHINESE, ("骨龄", "1 岁 9 个月", "90% 区间", "预测", "界限", "障碍", "患儿", "遗传靶身高", "参考", "RUS-CHN")),
        (ENGLISH, ("10 y 6 m", "161.4 cm", "Bayley-Pinneau", "predicted")),
    ],
)
def test_at_any_width_no_word_is_split_and_nothing_is_lost(text, wholes):
    for width in range(110, 600, 3):
        lines = broken(text, 9, width)
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
        assert all(stringWidth(line, FONT, 9) <= width + 0.01 for line in lines)
        assert [whole for whole in wholes if not any(whole in line for line in lines)] == []
        assert sum(line.count("区间") for line in lines) == text.count("区间")
        assert not any(after[0] in "，。） " or before[-1] == "（" for before, after in pairwise(lines))


@pytest.mark.parametrize("width", [0, 5, 40])
def test_a_word_that_is_wider_than_the_line_is_cut(width):
    assert "".join(broken(drawable("Ж" * 30), 9, width)) == "Ж" * 30
    assert broken("", 9, width) == [""]
