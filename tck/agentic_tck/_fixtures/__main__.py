"""Rewrites the JSON Schemas of the fixture files."""

import argparse
import json
from pathlib import Path

from pydantic.json_schema import GenerateJsonSchema

from agentic_tck._fixtures.prompts import Prompts
from agentic_tck._fixtures.replies import Replies
from agentic_tck._fixtures.workflows import Workflows


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def write_schemas(folder: Path) -> None:
    for form in (Prompts, Replies, Workflows):
        schema = form.model_json_schema(schema_generator=_Generator)
        text = json.dumps({"$schema": _Generator.schema_dialect, **schema}, indent=2)
        (folder / f"{form.stem}.schema.json").write_text(f"{text}\n", "utf-8", newline="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m agentic_tck._fixtures", description=__doc__)
    parser.add_argument("folder", type=Path)
    write_schemas(parser.parse_args().folder)
