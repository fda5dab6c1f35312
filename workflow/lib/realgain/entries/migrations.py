"""Migrate a stored entry that uses a bundled entry's adapter to that adapter's current names."""

from pathlib import Path

from realgain.entries.functions import get_adapter_file
from realgain.entries.schema import Entry, Measure, PythonStep
from realgain.io.yaml_file import load_yaml
from realgain.utils.strict_model import StrictModel


class Migrations(StrictModel):
    """The `migrations.yaml` beside an adapter."""

    # From a former name to the current one.
    functions: dict[str, str] = {}
    # The same for parameters, by the function's current name.
    parameters: dict[str, dict[str, str]] = {}

    def apply_to_call[Call: (PythonStep, Measure)](self, call: Call) -> Call:
        """Return `call` with the current names of its function and arguments."""
        function = self.functions.get(call.function or "", call.function)
        names = self.parameters.get(function or "", {})
        arguments = {
            field: {names.get(name, name): value for name, value in getattr(call, field).items()}
            for field in ("needs", "arguments")
        }
        return call.model_copy(update={"function": function, **arguments})


def migrate_adapter_calls[T: Entry](entry: T, directory: Path) -> T:
    """Return `entry`, which is in `directory`, with current names in its calls to a bundled adapter."""
    file = get_adapter_file(directory, entry.adapter).with_name("migrations.yaml")
    if not entry.adapter or not file.is_file():
        return entry
    migrations = load_yaml(file, Migrations)
    steps = {
        name: migrations.apply_to_call(step) if isinstance(step, PythonStep) else step
        for name, step in entry.steps.items()
    }
    measures = {name: migrations.apply_to_call(measure) for name, measure in entry.measures.items()}
    return entry.model_copy(update={"steps": steps, "measures": measures})
