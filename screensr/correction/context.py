"""The words of neighbouring lines, which the language model reads with a line."""

from collections.abc import Sequence

from screensr.ocr.lines import TextLine

_WORDS_ABOVE = 8
_PARAGRAPH_WORDS = 4


def neighbours(line: TextLine, page: Sequence[TextLine]) -> tuple[str, str]:
    """The end of the line above this one and the line below, where they seem to run on."""
    box, above, below = line.box, "", ""
    for other in page:
        if abs(other.box.left - box.left) < 2 * box.size.height:
            down = (other.box.top + other.box.bottom - box.top - box.bottom) / 2 / box.size.height
            if -2 < down < -0.5 and len(words := other.text.split()) > _PARAGRAPH_WORDS:
                above = " ".join(words[-_WORDS_ABOVE:])
            elif 0.5 < down < 2 and len(line.text.split()) > _PARAGRAPH_WORDS:
                below = other.text
    return above, below
