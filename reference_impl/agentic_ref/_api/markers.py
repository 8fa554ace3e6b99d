"""What an author puts into `Annotated`."""

from dataclasses import dataclass


class Valid:
    """`Annotated[T, Valid]` checks the fields of a pydantic model or dataclass, at any depth."""


@dataclass(frozen=True)
class Named:
    """A qualifier, as in `Annotated[Engine, Named("replica")]`."""

    name: str
