predicate fzn_regular_nfa(
  array[int] of var int: xs, int: Q, int: S, array[int, int] of set of int: d, int: q0, set of int: F
) =
  fzn_regular_nfa(xs, Q, 1..S, d, q0, F);
