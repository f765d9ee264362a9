"""Breaks text into lines between its words, in Chinese too, which puts no spaces between them."""

import re
from bisect import bisect_right
from functools import cache, lru_cache
from itertools import accumulate, pairwise

from reportlab.pdfbase.pdfmetrics import stringWidth

from di_desktop.reports.lettering import FONT

_HAN = "\u3400-\u9fff"
_OPENING, _CLOSING = "（“《", "，。；：、）”》\uff01\uff1f"
_GAP = re.compile(f" +|[{_CLOSING}]|(?=[{_OPENING}])|(?<=[{_HAN}])(?=[0-9A-Za-z])")
_WHOLE = re.compile(
    r"\d+ y \d+ m\b|\d+ 岁 \d+ 个月|第 \d+ |中华-05 |AI 骨龄|± |SD \d|提前 |落后 "
    rf"|[\d%] (?:cm|kg|SD|months?|years?|区间|个月|百分位|岁|版|级|块|年|月)|[{_OPENING}].|.[{_CLOSING}]"
)
"""A figure stays with its unit, and a mark with the text that it opens or closes."""


def broken(line: str, size: float, width: float) -> list[str]:
    """Returns a drawable line as lines of at most this width. Only a word that is wider than that is cut."""
    edges = _edges(line)
    lines, start = [], 0
    while (end := max(bisect_right(edges, edges[start] + width / size + 1e-6) - 1, start + 1)) < len(line):
        reach = end + (line[end] == " ")
        found = (places[bisect_right(places, reach) - 1] for places in _breaks(line))
        end = next((place for place in found if place > start), end)
        lines.append(line[start:end].rstrip())
        if (start := end) == len(line):
            return lines
    return [*lines, line[start:]]


@cache
def _advance(character: str) -> float:
    return float(stringWidth(character, FONT, 1))


def _edges(line: str) -> list[float]:
    return list(accumulate(map(_advance, line), initial=0.0))


@lru_cache(maxsize=8)
def _breaks(line: str) -> tuple[list[int], list[int]]:
    """Returns where a line is best broken, and where it may be. Each list starts with 0."""
    best = {gap.end() for gap in _GAP.finditer(line)}
    possible = set(best)
    for run in re.finditer(f"[{_HAN}]{{2,}}", line):
        from rjieba import cut  # English starts without its dictionary.

        place = run.start()
        for word, following in pairwise(cut(run[0])):
            place += len(word)
            possible.add(place)
            # A term that the dictionary lacks comes back as single characters.
            if word == "的" or min(len(word), len(following)) > 1:
                best.add(place)
    for start in range(len(line)):
        if whole := _WHOLE.match(line, start):
            best.difference_update(range(start + 1, whole.end()))
    return sorted(best | {0}), sorted(possible | {0})
