predicate fzn_regular_set(
  array[int] of var int: xs, int: Q, set of int: S, array[int, int] of int: d, int: q0, set of int: F
) =
  unchoose_automaton(xs, unchoose_steps(d), q0, F);

% MiniZinc declares this older name, and expects its body here.
predicate fzn_regular(
  array[int] of var int: xs, int: Q, set of int: S, array[int, int] of int: d, int: q0, set of int: F
) =
  fzn_regular_set(xs, Q, S, d, q0, F);
