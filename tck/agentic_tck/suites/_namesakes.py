"""Two methods of a class that go by one `__name__`, though neither overrides the other."""

_MADE = """
def made(label):
    def method(self{parameters}): ran.append(label)
    return method
"""
_CLASSES = {
    "private": """
class Base:
    @{mark}
    def __method(self{parameters}): ran.append("one")
class Both(Base):
    @{second}
    def __method(self{parameters}): ran.append("two")
""",
    "private-in-siblings": """
class Left:
    @{mark}
    def __method(self{parameters}): ran.append("one")
class Right:
    @{second}
    def __method(self{parameters}): ran.append("two")
class Both(Left, Right): ...
""",
    "private-in-a-diamond": """
class Base:
    @{mark}
    def __method(self{parameters}): ran.append("one")
class Left(Base): ...
class Right(Base):
    @{second}
    def __method(self{parameters}): ran.append("two")
class Both(Left, Right): ...
""",
    "made-by-one-function": _MADE
    + """
class Base:
    one = {mark}(made("one"))
class Both(Base):
    two = {second}(made("two"))
""",
}
NAMESAKES = tuple(_CLASSES)


def namesakes(kind: str, mark: str, parameters: str = "", second: str = "") -> str:
    """Source of the class `Both`. Its methods add "one" and "two" to the list `ran`."""
    decorator = f"impl.{mark}"
    return _CLASSES[kind].format(mark=decorator, second=second or decorator, parameters=parameters)
