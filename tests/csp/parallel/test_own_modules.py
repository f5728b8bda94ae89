"""Workers see a user's module as the caller does, not as a fresh import would leave it."""

import importlib
import sys

import cloudpickle
import pytest

import csp
from csp import parallel

RULES = """
class Nurse: pass
class Refusal(Exception): pass
ANN, BO = Nurse(), Nurse()
LIMIT = 3
def is_ann(nurse): return nurse == ANN
def is_small(number): return number < LIMIT
def refuse(number): raise Refusal
"""


@pytest.fixture
def rules(tmp_path, monkeypatch):
    (tmp_path / "ward_rules.py").write_text(RULES)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("ward_rules")
    del sys.modules["ward_rules"]


def count(function, values, **options):
    model = csp.Model()
    model.add(csp.predicate(function, [model.var(values)]))
    return model.count(**options)


def test_objects_settings_and_exceptions_of_a_module_travel(rules, tmp_path):
    rules.LIMIT = 7
    with parallel.processes(2) as executor:
        assert count(rules.is_ann, [rules.ANN, rules.BO], executor=executor) == 1
        assert count(rules.is_small, range(10), executor=executor, checkpoint=tmp_path / "c") == 7
        assert count(lambda v: v < rules.LIMIT, range(10), executor=executor) == 7
        with pytest.raises(rules.Refusal):
            count(rules.refuse, range(2000), executor=executor)
    assert not cloudpickle.list_registry_pickle_by_value()


def test_a_module_that_cannot_travel_is_imported_with_a_warning(rules):
    rules.pending = (number for number in range(3))
    with pytest.warns(RuntimeWarning, match="import your modules afresh"):
        assert count(lambda v: v < rules.LIMIT, range(10), workers=2) == 3
