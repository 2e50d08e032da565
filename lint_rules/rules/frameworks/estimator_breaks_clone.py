"""A scikit-learn estimator's constructor changes, copies or renames a parameter.

## What it finds

An estimator whose `__init__` stores something new in place of a parameter, such as `list(steps)`,
`clone(model)`, `kind.lower()` or `options or {}`; keeps a parameter under another name, or not at
all; or takes `*args`. It follows `super().__init__`, helpers, properties and `__post_init__`.

## Why it fails

`get_params` reads an attribute for each parameter of `__init__`. `clone` calls the class with what
it has read, and insists on getting the very same objects back. Cross-validation, searches and
ensembles all begin with a clone.

## Symptom

```text
RuntimeError: Cannot clone object Selector(columns=['age']), as the constructor either does not set
or modifies parameter columns
AttributeError: 'Selector' object has no attribute 'columns'
```

## Example

```python
from sklearn.base import BaseEstimator


class Selector(BaseEstimator):
    def __init__(self, columns=None):
        self.columns = list(columns or ())

    def fit(self, table, target=None):
        return self
```

## Use instead

```python
from sklearn.base import BaseEstimator


class Selector(BaseEstimator):
    def __init__(self, columns=None):
        self.columns = columns

    def fit(self, table, target=None):
        self.columns_ = list(self.columns or ())
        return self
```

## What it leaves alone

A change that gives its own result back unchanged, such as `tuple(columns)`, `float(alpha)` or
`[] if columns is None else columns`; the result of a function that cannot be read; `**kwargs`,
which a clone loses without an error; a class with its own `get_params` or `__sklearn_clone__`, or
with a decorated `__init__`; parameters that a class decorator or a function such as `store_attr`
may store; a parameter that is stored as it came, and then replaced by an outside function
two calls away; a base class that leaves a parameter to its subclasses; a private
class without subclasses; and test code.

## Fix

None, since the code that uses the changed value has to change too.
"""

from collections.abc import Iterator

from lint_rules.rules.frameworks._clones import problems_in
from lint_rules.rules.rule import ESTIMATOR, Problem, SourceClass, rule


@rule("LW502", "estimator-breaks-clone", when=[ESTIMATOR])
def check(cls: SourceClass) -> Iterator[Problem]:
    return problems_in(cls)
