"""The JSON schema of an entry, which editors use."""

import json

import jsonschema
import yaml
from support import ENTRIES_DIRECTORY, REPOSITORY

from realgain.entries.schema import Entry


def test_the_schema_takes_every_entry_and_no_misspelt_field():
    validator = jsonschema.Draft202012Validator(Entry.model_json_schema())
    for file in [*ENTRIES_DIRECTORY.glob("*/entry.yaml"), *REPOSITORY.glob("config/templates/*/entry.yaml")]:
        fields = json.loads(json.dumps(yaml.safe_load(file.read_text()), default=str))
        validator.validate(fields)
    assert not validator.is_valid(fields | {"measure": {}})
