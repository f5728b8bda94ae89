import enum
import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import csp
from csp import study
from csp.study.course import inference
from tests.csp.study.course.networks import networks
from tests.csp.study.course.reference import arc_consistent


@pytest.mark.parametrize("most_rejected", [0, 1000], ids=["by solving", "by trying"])
@settings(max_examples=40)
@given(networks, st.randoms(use_true_random=False))
def test_a_walk_keeps_the_domains_arc_consistent(most_rejected, network, random):
    model, declared, constraints = network
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inference, "MOST_REJECTED", most_rejected)
        stepper, path = study.Stepper(model), [arc_consistent(declared, constraints)]
        for _ in range(10):
            if len(path) > 1 and random.random() < 0.4:
                stepper.unchoose()
                path.pop()
            else:
                x = random.choice(model.variables)
                v, domains = random.choice(declared[x.index]), list(path[-1])
                is_ordered = all(isinstance(each, int) for each in declared[x.index])
                test = getattr(operator, random.choice(["eq", "ne", *["le", "gt"] * is_ordered]))
                domains[x.index] = [each for each in domains[x.index] if test(each, v)]
                path.append(arc_consistent(domains, constraints))
                assert stepper.choose(test(x, v)) == all(path[-1])
            shown = list(stepper.domains().values())
            assert shown == path[-1] if all(path[-1]) else [] in shown
            for x, left in stepper.domains().items():
                assert sorted([*left, *stepper.why(x)], key=str) == sorted(
                    declared[x.index], key=str
                )


def chain():
    model = csp.Model()
    x, y, z = (model.var(range(3), name) for name in "xyz")
    model.add(x < y, name="x first")
    model.add(y != z, name="apart")
    return model, x, y, z


def test_forward_checking_acts_only_on_assignments():
    model, x, y, z = chain()
    stepper = study.Stepper(model, inference="forward")
    assert stepper.choose(x == 1)
    assert stepper.choose(y >= 2)
    assert stepper.domains() == {x: [1], y: [2], z: [0, 1, 2]}
    assert stepper.choose(y == 2)
    assert stepper.why(z) == {2: "apart"}


def test_without_inference_a_rule_waits_for_all_its_variables():
    model, x, y, _ = chain()
    stepper = study.Stepper(model, inference="none")
    assert stepper.choose(x == 2)
    assert stepper.domains()[y] == [0, 1, 2]
    assert not stepper.choose(y == 0)
    assert stepper.failure == "x first"


def test_it_prints_the_domains_and_the_reasons():
    model, x, _, z = chain()
    stepper = study.Stepper(model, inference="forward")
    assert not stepper.choose(x == 2)
    assert not stepper.choose(z == 0)
    assert str(stepper).splitlines() == [
        "Chosen: x == 2, z == 0. Failed at x == 2, because of x first.",
        "variable  values     removed",
        "x         {2}        0, 1 by the choice x == 2",
        "y         {}         0, 1, 2 by x first",
        "z         {0, 1, 2}",
    ]


def test_a_long_sum_is_made_arc_consistent():
    model = csp.Model()
    xs = model.vars(12, range(0, 20, 2))
    model.add(sum(xs) + (odd := model.var(range(6))) == 12 * 18 - 1)
    domains = study.Stepper(model).domains()
    assert (domains[odd], domains[xs[0]]) == ([1, 3, 5], [12, 14, 16, 18])


def test_booleans_and_members_of_sets_are_choices():
    model = csp.Model()
    bag, is_empty = model.set_var("ab"), model.bool_var()
    model.add(is_empty == (bag.size == 0))
    stepper = study.Stepper(model, inference="forward")
    assert stepper.choose(~is_empty)
    assert stepper.choose(~bag.contains("a"))
    assert list(stepper.domains().values()) == [[False], [True], [False]]
    assert stepper.choose(bag.contains("b"))
    assert "This is a solution" in str(stepper)


def test_a_faulty_step_changes_nothing():
    model, x, y, z = chain()
    model.add(csp.predicate(lambda value: 1 / value, [z]))
    stepper = study.Stepper(model)
    before = str(stepper)
    for step, error, words in [
        (stepper.unchoose, ValueError, "no choice to take back"),
        (lambda: stepper.choose(x == y), csp.ModelError, "compares one variable with a value"),
        (lambda: stepper.choose(x), TypeError, "compare it with something"),
        (lambda: stepper.choose(csp.Model().bool_var()), csp.ModelError, "another model"),
        (lambda: stepper.choose(z == 0), ZeroDivisionError, "division"),
    ]:
        with pytest.raises(error, match=words):
            step()
        assert str(stepper) == before
    assert not stepper.choose(x == 99)


def test_names_stay_text():
    model = csp.Model()
    x = model.var(["<i>", "b"], "<b>\x1b[2J")
    model.add(x != "<i>", name="<script>")
    stepper = study.Stepper(model)
    stepper.choose(x == "b")
    html = stepper._repr_html_()
    assert "&lt;i&gt; by &lt;script&gt;" in html
    assert "<b>" not in html
    assert "\x1b" not in html + str(stepper)


def test_choosing_a_value_that_is_gone_names_the_rule_that_removed_it():
    colour = enum.Enum("Colour", "RED BLUE")
    model = csp.Model()
    hat, coat = model.var(colour, "hat"), model.var(colour, "coat")
    model.add(hat != coat, name="contrast")
    stepper = study.Stepper(model)
    assert stepper.choose(hat == colour.RED)
    assert str(stepper).splitlines()[-1] == "coat      {BLUE}  RED by contrast"
    assert not stepper.choose(coat == colour.RED)
    assert (stepper.choices, stepper.failure) == (["hat == RED", "coat == RED"], "contrast")
