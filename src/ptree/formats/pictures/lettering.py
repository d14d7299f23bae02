"""How much room text needs. The reader's font is unknown, so widths are those of a wide one, DejaVu Sans."""

from math import fsum
from unicodedata import combining, east_asian_width

from attrs import frozen

_EMS = {
    **dict.fromkeys("ijlI.,:;'| /\\", 0.34),
    **dict.fromkeys('frt!()[]-"', 0.44),
    **dict.fromkeys("<=>+#~^&w≤≥≠∈∉", 0.87),
    **dict.fromkeys("mMW@%…жшщюф", 1.0),
    **dict.fromkeys("ЖШЩЮŒÆ", 1.2),
}


def _ems(character: str) -> float:
    if character in _EMS:
        return _EMS[character]
    if character.isascii():
        return 0.78 if character.isupper() else 0.64
    if combining(character):
        return 0
    if east_asian_width(character) in "WF":
        return 1.0 if character < "\U0001f000" else 1.3  # emoji are wider still
    return 1.05 if character.isupper() or not character.isalpha() else 0.8


@frozen
class Font:
    size: int
    bold: bool = False

    @property
    def line_height(self) -> int:
        return self.size + 4

    def width(self, text: str) -> float:
        """About the most that a line can need, in pixels."""
        return fsum(map(_ems, text)) * self.size * (1.13 if self.bold else 1)

    def wrap(self, text: str, width: float, most_lines: int) -> tuple[str, ...]:
        """Lines no wider than `width`, broken after a space or underscore if there is one, and cut short with "…".

        >>> Font(10).wrap("flipper_length_mm", 70, 3), Font(10).wrap("担任班委情况", 30, 1)
        (('flipper_', 'length_mm'), ('担任…',))
        """
        lines: list[str] = []
        while (end := self._fit(text, width)) < len(text):
            if len(lines) + 1 == most_lines:
                return (*lines, text[: self._fit(text, width - self.width("…"))].rstrip() + "…")
            after_word = max(text.rfind(" ", 0, end + 1), text.rfind("_", 0, end)) + 1
            end = after_word if after_word > end / 3 else end
            lines.append(text[:end].rstrip())
            text = text[end:]
        return (*lines, text)

    def _fit(self, text: str, width: float) -> int:
        """How many characters fit on a line: at least one, and few enough that a run of accents ends too."""
        for count, character in enumerate(text):
            width -= self.width(character)
            if count and (width < 0 or count >= 200):
                return count
        return len(text)


TITLE = Font(13, bold=True)
ANSWER = Font(12)
NOTE = Font(11)
SHARE = Font(9)

TITLE_WIDTH = 190
NOTE_WIDTH = 150
ANSWER_WIDTH = 210
"""Room for the longest float, so that a threshold is never broken."""
