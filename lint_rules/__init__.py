"""A linter for object-protocol bugs. `__all__` is its API; every submodule is private."""

__version__ = "0.3.0"
__all__ = ["Finding", "Span", "Step", "UsageError", "__version__", "check_paths", "check_source"]

# Not even `typing` is imported: under `python -m`, checked code is still first on `sys.path`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from lint_rules.frontends.api import Finding, Span, Step, UsageError, check_paths, check_source
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from lint_rules.frontends import api

        return getattr(api, name)
