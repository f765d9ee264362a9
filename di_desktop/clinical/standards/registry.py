"""The staging standards. Worksheets, tabs, report sections and stored stages are all made from this list."""

from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.rus_chn import RUS_CHN
from di_desktop.clinical.standards.tw3 import TW3_RUS, TW3C_RUS

STAGING = {standard.key: standard for standard in (CHN, RUS_CHN, TW3_RUS, TW3C_RUS)}

FINEST = RUS_CHN
"""The standard whose stages are proposed. Each of them falls in one stage of every other standard."""
