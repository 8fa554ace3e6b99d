"""Rewrites the files of format 2 from the suites, their JSON Schema and the protocol's."""

import argparse
import json
from pathlib import Path

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from agentic_tck._catalogue import SUITE_OF, SUITES
from agentic_tck._checking.registry import checks_of
from agentic_tck._drivers.harness.messages import AnyMessage
from agentic_tck._fixtures.cases import Cases, StoredCheck


class Schemas(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def schema_of(form: type[BaseModel]) -> str:
    schema = form.model_json_schema(schema_generator=Schemas)
    return json.dumps({"$schema": Schemas.schema_dialect, **schema}, indent=2)


def files() -> dict[str, str]:
    """The text of each, by its path. A check takes one line, so that a change is easy to find."""
    texts = {"cases.schema.json": schema_of(Cases), "protocol.schema.json": schema_of(AnyMessage)}
    lines: dict[str, list[str]] = {}
    for check in checks_of(SUITES):
        if check.cases:
            stored = StoredCheck.of(check.id, check.rule, check.needs, check.cases())
            data = stored.model_dump(mode="json", exclude_defaults=True)
            lines.setdefault(SUITE_OF[check.rule], []).append(
                json.dumps(data, separators=(",", ":"))
            )
    for suite, cases in lines.items():
        texts[f"cases/{suite}.json"] = '{"format":2,"cases":[\n' + ",\n".join(cases) + "\n]}"
    return {path: f"{text}\n" for path, text in texts.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m agentic_tck._fixtures", description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    (folder / "cases").mkdir(exist_ok=True)
    for path, text in files().items():
        (folder / path).write_text(text, "utf-8", newline="\n")
