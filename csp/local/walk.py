"""Tries one move after another, and raises the weights of what stays broken."""

from math import exp, log, sqrt
from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i64

from csp.local.cells import ANY_VALUE, LARGEST, Cell, Decision, Form, Shape, Sum
from csp.local.functions import Extremum
from csp.local.grid import find_grid
from csp.local.moves import BlockSwap, Chain, Change, Judge, Move, Proposal, Swap
from csp.local.neighbourhood import Neighbourhood
from csp.local.network import Network
from csp.local.rewriting import Rewrite
from csp.tuning import TUNING, Style

STEP_WORK: Final[i64] = 12
BETWEEN_REVIEWS: Final[i64] = 2000  # steps between two updates of the shares and the temperature
VALUES_COMPARED: Final[i64] = 24  # for each decision of a greedy start
SAMPLES: Final[i64] = 300  # moves that show by how much the objective usually changes


@final
class Walk:
    """It works in *phases*, each in some `Style`.

    - *Weighting*: each move aims at something broken, and is kept unless the weighted violation
      rises. "Better than the best" is one more constraint, the *goal*.
    - *Annealing*: the objective is added to the weighted violation, and a move that costs something
      is kept by chance, ever more rarely. To repair hints, the number of changes is the objective.
    """

    def __init__(
        self, network: Network, neighbourhoods: list[Neighbourhood], random: Random
    ) -> None:
        self.evaluator: Final = network.evaluator
        self.network: Final = network
        self.neighbourhoods: Final = neighbourhoods
        self.random: Final = random
        objective = network.objective
        self.objective: Final = network.sum(Form()) if objective is None else objective
        self.goals: Final = [network.sum(form) for form in parts_of(self.objective)]
        self.judge: Final = Judge(self.evaluator, self.objective, random)
        self.decisions: Final = vec[Decision](
            [cell for cell in self.evaluator.cells if isinstance(cell, Decision)]
        )
        self.free: Final = vec[Decision]([x for x in self.decisions if not x.is_owned])
        self.moves: Final = vec[Move](self.suitable_moves(len(network.readers) > 0))
        self.units: Final = vec[float]([unit_of(cell) for cell in self.evaluator.cells])
        # The best solution: its cost, and the values of the decisions by their index.
        self.best_cost: i64 = LARGEST
        self.best: Final = vec[i64]([0] * len(self.evaluator.cells))
        self.fewest: i64 = LARGEST  # broken cells at any time
        self.was_feasible = False  # at some time in this phase
        self.steps: i64 = 0
        self.next_review: i64 = 0  # at the latest, in work of this phase
        self.next_decay: i64 = 0  # in steps
        self.style = TUNING.local_search.styles[0]
        self.anneals = False
        self.length: i64 = 0  # of this phase, in work
        self.spent: i64 = 0  # in this phase
        self.temperature = 0.0
        self.rise = 0.0
        self.growth = 0.0
        self.focus_chance = 1.0

    def suitable_moves(self, has_words: bool) -> list[Move]:
        judge = self.judge
        moves: list[Move] = [Proposal(judge, each) for each in self.neighbourhoods]
        if len(self.free):
            moves += [Change(judge), Swap(judge), Chain(judge)]
            rows, columns = find_grid(self.evaluator, len(self.decisions))
            if rows and columns:
                moves += [BlockSwap(judge, rows, columns), BlockSwap(judge, columns, rows)]
            if has_words:
                moves += [Rewrite(judge, False), Rewrite(judge, True)]
        return moves

    # Starting

    def settle_in(self) -> bool:
        """Go on from the values that the decisions have been given. Returns whether it can."""
        self.evaluator.keep()
        for neighbourhood in self.neighbourhoods:
            if not neighbourhood.start(self.random):
                return False
            self.evaluator.keep()
        return True

    def start_greedily(self, given: set[Decision]) -> None:
        """Give each other decision in turn the value that breaks least, and then costs least."""
        evaluator, judge = self.evaluator, self.judge
        self.begin(self.style, 0)
        judge.price = 1e-3 / float(1 + self.objective.high - self.objective.low)
        for x in self.free:
            if x in given:
                continue
            judge.before = self.objective.value
            best, lowest, size = x.value, 0.0, x.size()
            first: i64 = self.random.randrange(size)
            for turn in range(min(size, VALUES_COMPARED)):
                place = (first + turn) % size
                value = x.member(place if size <= VALUES_COMPARED else self.random.randrange(size))
                evaluator.assign(x, value)
                cost = judge.cost()
                evaluator.undo()
                if cost < lowest:
                    best, lowest = value, cost
            evaluator.assign(x, best)
            evaluator.keep()
        judge.price = 0.0

    def scale_of(self, objective: Cell) -> float:
        """By how much a random move usually changes it: a geometric mean."""
        before, total, count = objective.value, 0.0, 0.0
        self.judge.price = 0.0  # so that no neighbourhood holds back a costly move
        store = self.evaluator.store
        end = store.work() + self.length // 4
        for sample in range(SAMPLES if objective.low < objective.high else 0):
            if count and store.work() > end:
                break
            x = self.decisions[self.random.randrange(len(self.decisions))]
            if self.moves[sample % len(self.moves)].propose(x, ANY_VALUE):
                self.evaluator.settle()
                if objective.value != before:
                    total += log(abs(float(objective.value - before)))
                    count += 1
            self.evaluator.undo()
        return exp(total / count) if count else 1.0

    def begin(self, style: Style, length: i64, distance: Cell | None = None) -> None:
        """Begin a phase of so much work. It may keep a `distance` low in place of the objective."""
        self.style, self.length, self.spent = style, length, 0
        self.rise, self.growth, self.focus_chance = style.rise, style.growth, style.focus
        self.anneals, self.was_feasible = style.hottest > 0, False
        self.judge.objective = self.objective if distance is None else distance
        price = 1 / self.scale_of(self.judge.objective) if length else 1.0
        self.judge.price = price if self.anneals else 0.0
        if len(self.goals) == 1:
            self.units[self.goals[0].index] = price
        for cell in self.evaluator.cells:
            cell.weight = self.units[cell.index]
        self.evaluator.store.spend(2 * len(self.units))
        self.set_goals()
        self.review()

    def set_goals(self) -> None:
        is_wanted = not self.anneals and self.best_cost < LARGEST
        for goal in self.goals:
            self.evaluator.bound(goal, -LARGEST, self.best_cost - 1 if is_wanted else LARGEST)
        self.evaluator.store.spend(5 * len(self.goals))

    # Walking

    def run(self, work: i64) -> bool:
        """Returns whether it has found a better solution. It stops early at the first of all."""
        store, evaluator = self.evaluator.store, self.evaluator
        began, cost_before = store.work(), self.best_cost
        while store.work() < began + work:
            if not evaluator.broken_count:
                self.was_feasible = True
                if self.objective.value < self.best_cost:
                    self.record()
                    if cost_before == LARGEST:
                        break
            self.step()
            self.fewest = min(self.fewest, evaluator.broken_count)
        return self.best_cost < cost_before

    def record(self) -> None:
        for x in self.decisions:
            self.best[x.index] = x.value
        self.evaluator.store.spend(len(self.decisions) >> 2)
        self.best_cost = self.objective.value
        if not self.anneals:
            self.set_goals()

    def step(self) -> None:
        evaluator, judge, random = self.evaluator, self.judge, self.random
        began = evaluator.store.work()
        move = self.moves[0]
        for each in self.moves:
            if each.due < move.due:
                move = each
        judge.before = judge.objective.value
        judge.allowance = 1e-9
        if self.anneals:
            judge.allowance -= self.temperature * log(1 - random.random())
        focus: Cell = self.decisions[random.randrange(len(self.decisions))]
        wanted, chance = ANY_VALUE, random.random()
        if len(evaluator.broken) and chance < self.focus_chance:
            focus = evaluator.broken[random.randrange(len(evaluator.broken))]
            wanted = focus.value
        elif chance > 0.8:
            focus, wanted = judge.objective, judge.before - 1
        is_made = move.propose(focus, wanted)
        cost = judge.cost()
        if is_made and cost <= judge.allowance:
            evaluator.keep()
            move.accept()
            move.successes += 1.0 if cost < -1e-9 else 0.0
        else:
            evaluator.undo()
        if is_made and focus.excess and cost > -1e-9:
            focus.weight += self.rise * self.units[focus.index] + self.growth * focus.weight
            focus.weight = min(focus.weight, 1e30)
        evaluator.store.spend(STEP_WORK)
        work = evaluator.store.work() - began
        move.effort += float(work)
        move.due += float(work) / move.share
        self.spent += work
        self.steps += 1
        if not self.steps % BETWEEN_REVIEWS or self.spent > self.next_review:
            self.review()

    def review(self) -> None:
        """Share the work among the kinds of move by their success, cool, and let weights fade."""
        tuning = TUNING.local_search
        self.next_review = self.spent + max(self.length // 20, 20 * BETWEEN_REVIEWS)
        best_rate = max([move.successes / move.effort for move in self.moves])
        soonest = min([move.due for move in self.moves])
        for move in self.moves:
            move.share = max(
                sqrt(move.successes / move.effort / best_rate), tuning.least_move_share
            )
            move.successes = 0.01 + move.successes * tuning.move_memory
            move.effort = 1 + move.effort * tuning.move_memory
            move.due -= soonest
        if self.anneals:
            progress = min(float(self.spent) / float(self.length + 1), 1.0)
            self.temperature = self.style.hottest * exp(-progress * log(self.style.cooling))
        if self.steps >= self.next_decay:
            self.next_decay = self.steps + len(self.units)
            kept: float = self.style.decay
            for cell in self.evaluator.cells:
                unit = self.units[cell.index]
                cell.weight = unit + kept * (cell.weight - unit)
            self.evaluator.store.spend(len(self.units) >> 1)


def parts_of(objective: Cell) -> list[Form]:
    """What must all be low for the objective to be low: the operands, if it is a maximum."""
    cell, scale, offset = objective, 1, 0
    while isinstance(cell, Sum) and cell.shape == Shape.PLAIN and len(cell.inputs) == 1:
        if cell.values[0] != ANY_VALUE:
            break
        offset += scale * int(cell.total - cell.weights[0] * cell.inputs[0].value)
        scale, cell = scale * int(cell.weights[0]), cell.inputs[0]
    if isinstance(cell, Extremum) and int(cell.sign) * scale > 0:
        return [Form(offset).add_term(scale, x) for x in cell.inputs]
    return [Form().add_term(1, objective)]


def unit_of(cell: Cell) -> float:
    """The first weight of its excess: a sum's is such that a usual term counts 1."""
    if isinstance(cell, Sum) and cell.shape < Shape.IS_POSITIVE and len(cell.weights):
        return float(len(cell.weights)) / sum([abs(float(weight)) for weight in cell.weights])
    return 1.0
