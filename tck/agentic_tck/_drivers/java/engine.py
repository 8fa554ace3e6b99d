"""What a description file says of a Java engine."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

MODEL = "{model}"
"""In the value of a setting, it stands for the URL of the kit's model."""
API = "fish.payara.extras:payara-micro:7.2026.11!MICRO-INF/runtime/jakarta.agentic-ai-api.jar"
"""Where Maven can get the API 1.0.0-M1, whose own coordinates did not resolve."""
_SECRET = re.compile(r"key|token|secret|passw|pwd|passphrase|credential|auth", re.IGNORECASE)


@dataclass(frozen=True)
class JavaEngine:
    maven: tuple[str, ...] = ()
    classpath: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()
    beans: tuple[str, ...] = ()
    settings: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def secrets(self) -> dict[str, str]:
        return {
            name: value
            for name, value in self.settings.items()
            if _SECRET.search(name) and value != MODEL
        }

    def masked(self) -> "JavaEngine":
        """As a failure may show it."""
        return replace(self, settings={**self.settings, **dict.fromkeys(self.secrets, "***")})
