predicate fzn_regular_nfa(
  array[int] of var int: xs, int: Q, set of int: S, array[int, int] of set of int: d,
  int: q0, set of int: F
) =
  unchoose_automaton(xs, [[q, v, to][k] | q in 1..Q, v in S, to in d[q, v], k in 1..3], q0, F);
