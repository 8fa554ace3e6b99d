"""Tells an array from the footnotes, checkboxes and links that Markdown writes in brackets."""

import re
from typing import Literal

Standing = Literal["answer", "answer or mark", "mark"]

_REACH = 80  # characters looked at before the bracket, which keeps the search linear
_MARK = re.compile(r"\[ ?\]|\[\d{1,4}\]|\[[1-9]\d?(?:, ?[1-9]\d?){1,4}\]")
_LINK_TARGET = re.compile(r"\([^\s()]*[./#][^\s()]*[\s)]|\(\w+\)|:[ \t]*(?:\w+://|www\.)")
_OPENS_A_LINE = re.compile(r"(?:\A|[\n\r]|```\w*|~~~\w*|>)[ \t\ufeff]*\Z")
_ENDS_A_LINE = re.compile(r"[ \t.]*+(?:[\n\r]|\Z|```|~~~|<)")
_INTRODUCES = re.compile(r"(?:[:=`]|\b(?:is|are|was|were|be|or))[\s*_]*\Z", re.IGNORECASE)


def standing(reply: str, start: int, end: int) -> Standing:
    if reply[start] == "{":
        return "answer"
    if _LINK_TARGET.match(reply, end, end + 2_000):
        return "mark"
    if not _MARK.fullmatch(reply, start, end):
        return "answer"
    numbers = [int(digits) for digits in re.findall(r"\d+", reply[start:end])]
    if numbers != sorted(set(numbers)):  # citations ascend
        return "answer"
    before = reply[max(0, start - _REACH) : start]
    ends_a_line = _ENDS_A_LINE.match(reply, end)
    if _OPENS_A_LINE.search(before):
        opens_the_reply = start < _REACH and not before.strip() and len(numbers) > 1
        return "answer" if ends_a_line else "answer or mark" if opens_the_reply else "mark"
    if reply.startswith("[", end) or (reply.startswith("[ ]", start) and not ends_a_line):
        return "mark"
    return "answer or mark" if _INTRODUCES.search(before) else "mark"
