predicate fzn_regular_set(
  array[int] of var int: x, int: Q, set of int: S, array[int, int] of int: d, int: q0, set of int: F
) =
  unchoose_automaton(x, [[q, v, d[q, v]][k] | q in 1..Q, v in S where d[q, v] > 0, k in 1..3], q0, F);

% MiniZinc declares this older name, and expects its body here.
predicate fzn_regular(
  array[int] of var int: x, int: Q, set of int: S, array[int, int] of int: d, int: q0, set of int: F
) =
  fzn_regular_set(x, Q, S, d, q0, F);
