"""The staging standards. Worksheets, tabs, report sections and stored stages are all made from this list."""

from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.rus_chn import RUS_CHN

STAGING = {standard.key: standard for standard in (CHN, RUS_CHN)}
