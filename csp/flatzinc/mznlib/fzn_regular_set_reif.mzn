% MiniZinc 2.10's own fails outright on a value outside `S`, where it should only make `b` false.
predicate fzn_regular_set_reif(
  array[int] of var int: xs, int: Q, set of int: S, array[int, int] of int: d, int: q0, set of int: F,
  var bool: b
) =
  unchoose_automaton_reif(xs, unchoose_steps(d), q0, F, b);

% MiniZinc declares this older name, and expects its body here.
predicate fzn_regular_reif(
  array[int] of var int: xs, int: Q, set of int: S, array[int, int] of int: d, int: q0, set of int: F,
  var bool: b
) =
  fzn_regular_set_reif(xs, Q, S, d, q0, F, b);
