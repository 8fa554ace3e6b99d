"""A handler for very many classes."""

from typing import Union

from agentic_tck._checking.samples import Trouble
from agentic_tck._checking.toolkit import check
from agentic_tck.suites._sketches import Sketch, handler, trigger


@check("EXC-12")
def a_union_of_many_classes() -> None:
    error = Trouble()
    others = (type(f"Other{number}", (Exception,), {}) for number in range(300))
    wide = Union[*others, Trouble]  # type: ignore[valid-type]
    sketch = Sketch(trigger().raising(), handler("Wide"), error=error, Wide=wide)
    sketch.fire().expect_given("recover", caught=error)
