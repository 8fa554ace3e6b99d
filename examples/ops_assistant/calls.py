"""What goes into the tools, and what comes out."""

from pydantic import BaseModel, ConfigDict, PositiveInt


class Call(BaseModel):
    model_config = ConfigDict(frozen=True)

    service: str

    @property
    def tool(self) -> str:
        return type(self).__name__

    def compensation(self) -> "Call | None":
        """The call that cleans up when this one fails half way."""
        return None


class DrainingCall(Call):
    def compensation(self) -> Call:
        return Resume(service=self.service)


class Restart(DrainingCall): ...


class RollBack(DrainingCall): ...


class Scale(DrainingCall):
    replicas: PositiveInt


class Resume(Call): ...


class Page(Call): ...


class Check(Call): ...


class Receipt(BaseModel):
    summary: str


class Health(BaseModel):
    healthy: bool
    replicas: int
