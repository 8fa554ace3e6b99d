"""What an expectation rests on: the rules that have a say, and the choices that they leave."""

from dataclasses import dataclass, field

from agentic_tck._cases.family import require


@dataclass
class Terms:
    assumes: tuple[str, ...]
    choices: dict[str, bool] = field(default_factory=dict)
    rules: set[str] = field(default_factory=set)
    ours: set[str] = field(default_factory=set)

    def lean(self, *rules: str) -> None:
        self.rules.update(rules)

    def needs(self, should_rule: str) -> None:
        require(should_rule in self.assumes, f"{should_rule} decides, and is not assumed")

    def either(self, point: str) -> bool:
        """Both answers are right. The model is run again with the other."""
        return self.choices.setdefault(point, False)
