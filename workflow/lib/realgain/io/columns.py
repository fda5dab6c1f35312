"""Resolve a file's column names to the roles that a reader expects."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from realgain.errors import Refusal
from realgain.utils.formatting import format_list, suggest_name

TOTAL_ROW_PATTERN = r"(?i)(grand )?(totals?|sum|mean|average|avg|overall):?"
# A cell in a row of units or types below the header.
UNIT_PATTERN = re.compile(
    r"[-\u2013\u2014#%$\u20ac\u00a3]|[(\[]([^\d()\[\]]{2,20}|[-#%$ms])[)\]]|[kmc]?[gms]"
    r"|(?i:id|text|str(ing)?|int(eger)?|float|number|units?:?|points|tokens|chars|words|seconds)"
)


def normalise_column_name(name: str) -> str:
    """Return `name` in lower case, without punctuation or a unit: `Question ID (int)` gives `questionid`."""
    without_unit = name.partition("(")[0] if name.rstrip().endswith(")") else name
    return re.sub(r"[\W_]+", "", without_unit.lower())


@dataclass(frozen=True)
class ColumnSchema:
    """The columns that a reader expects. A role is the reader's own name for a column."""

    roles: Sequence[str]
    required: Sequence[str]
    # Space-separated names by role. An alias applies if it is the only match and the role's name is absent.
    aliases: Mapping[str, str]
    # The user's column name by role; an empty name omits the role. None if the command has no --column.
    overrides: Mapping[str, str] | None = None
    # The name of the score column, unless the table has one row per metric.
    metric: str | None = None
    numeric: Sequence[str] = ()
    # Roles in which white space is significant.
    verbatim: Sequence[str] = ()

    @property
    def accepted_names(self) -> set[str]:
        """The normalised form of every name that `resolve_columns` can match."""
        aliases = " ".join(self.aliases.values()).split()
        names = [*self.roles, *aliases, *(self.overrides or {}).values(), self.metric or ""]
        return set(map(normalise_column_name, names))

    def resolve_columns(self, header: Sequence[str]) -> dict[str, int]:
        """Return each role's index in `header`. The caller adds the file's name to a Refusal."""
        normalised_header = [normalise_column_name(name) for name in header]
        overrides = dict(self.overrides or {})
        if self.metric and "metric" not in (*normalised_header, *overrides):
            overrides.setdefault("score", self.metric)
        index_by_role: dict[str, int] = {}

        def find_indices(*names: str) -> list[int]:
            normalised_names = set(map(normalise_column_name, names))
            return [index for index, name in enumerate(normalised_header) if name in normalised_names]

        def assign_role(role: str, indices: list[int]) -> None:
            if len(indices) > 1:
                columns = format_list(f"'{header[index].strip()}'" for index in indices)
                raise Refusal(f"the {role} could be any of {columns}{self._format_hint('choose', role)}")
            if indices:
                index_by_role[role] = indices[0]

        for role, name in overrides.items():
            if role not in self.roles:
                raise Refusal(f"--column has no role '{role}'; {suggest_name(role, self.roles)}")
            if name:
                exact_indices = [index for index, cell in enumerate(header) if cell.strip() == name]
                assign_role(role, exact_indices or find_indices(name))
                if role not in index_by_role:
                    raise Refusal(f"there is no column '{name}'; {suggest_name(name, header)}")
        for role, names in (*((role, role) for role in self.roles), *self.aliases.items()):
            if role not in index_by_role and role not in overrides:
                indices = find_indices(*names.split())
                assign_role(role, [index for index in indices if index not in index_by_role.values()])
        # Agent benchmarks call an item a task.
        is_item_missing = "item" in self.roles and "item" not in index_by_role
        if is_item_missing and "task" in index_by_role and "task" not in overrides:
            index_by_role["item"] = index_by_role.pop("task")
        for role in self.required:
            if role not in index_by_role:
                columns = format_list(filter(None, (name.strip()[:40] for name in header)), max_count=20)
                raise Refusal(f"no '{role}' column among {columns}{self._format_hint('name one', role)}")
        return index_by_role

    def _format_hint(self, action: str, role: str) -> str:
        return f"; call it '{role}'" if self.overrides is None else f"; {action} with --column {role}=NAME"
