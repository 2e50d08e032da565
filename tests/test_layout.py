"""How the package's modules import each other. `lint-imports` checks the order of the layers."""

import graphlib
import statistics

import grimp
import pytest

from lint_rules.rules.catalogue import RULES


@pytest.fixture(scope="module")
def imports():
    """Those inside functions, and those for type checkers, count too."""
    graph = grimp.build_graph("lint_rules", cache_dir=None)
    return {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}


def test_no_modules_import_each_other_in_a_ring(imports):
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 100


def test_a_typical_rule_imports_three_of_our_modules(imports):
    counts = [len(imports[rule.module.__name__]) for rule in RULES.values()]
    assert statistics.median(counts) <= 3, sorted(counts)
