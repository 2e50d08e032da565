"""The library classes that `sklearn.clone` rebuilds from their parameters: `estimators.json`."""

from lint_rules.models.value_models import read_rows

ESTIMATORS = frozenset(
    f"{module}.{name}" for module, names in read_rows("estimators.json").items() for name in names
)
