"""How a kind of move that keeps some structure, such as a tour, joins the local search."""

from typing import TYPE_CHECKING

from librt.random import Random

from csp.flat.flat_var import FlatVar
from csp.flat.items import Item

if TYPE_CHECKING:
    from csp.local.cells import Decision
    from csp.local.network import Network


class Neighbourhood:
    """Owns some variables, and moves them so that some items always hold.

    It is made before any cell is, by a function in `finders.py` that reads `program.items`,
    `program.descriptions` and `program.objectives`, and changes none of them. The items include
    the definitions of atoms, such as `b <-> x == 3`.
    """

    def __init__(self, owned: list[FlatVar], kept: list[Item]) -> None:
        # Their roots become decisions, whatever would define them, and no other move changes them.
        self.owned = owned
        self.kept = kept  # these items get no cell, so every move must satisfy them

    def attach(self, network: "Network") -> None:
        """Fetch the cells: `network.decision(x)` to assign, and `network.cell(x)` to read."""

    def start(self, random: Random) -> bool:
        """Assign the owned decisions so that the kept items hold. Returns whether it can.

        They hold the hints, a solution or just any values. Where those will do, it leaves them.
        """
        raise NotImplementedError

    def propose(self, random: Random, focus: "Decision | None", allowance: float) -> bool:
        """Assign some decisions, or return False. The search then keeps or undoes the trial.

        The `focus` is a decision that has a part in something broken. While nothing is broken, a
        move that raises the objective by more than the `allowance` will not be kept.
        """
        raise NotImplementedError

    def accept(self) -> None:
        """The move that it last proposed has been kept."""
