"""A text that no clean-up leaves as it is. Random texts are too few to hold each character."""

_BLOCKS = (
    (0x0000, 0x00FF),  # controls, ASCII and Latin-1
    (0x0300, 0x030F),  # combining marks
    (0x2000, 0x206F),  # odd spaces, dashes, curly quotes and direction marks
    (0xE000, 0xE001),  # private use
    (0xFE0E, 0xFE0F),  # variation selectors
    (0xFEFF, 0xFEFF),  # the byte order mark
    (0xFF01, 0xFF0F),  # full-width forms
    (0xFFFC, 0xFFFD),  # replacement characters
    (0x1F350, 0x1F351),  # emoji
    (0xE0041, 0xE0042),  # invisible tags
)
_FORMAT_SYNTAX = "{}%$\\"  # left to PH-03, so that a formatter is charged to that rule alone
MANY_CHARACTERS = "".join(
    chr(code)
    for first, last in _BLOCKS
    for code in range(first, last + 1)
    if chr(code) not in _FORMAT_SYNTAX
)
