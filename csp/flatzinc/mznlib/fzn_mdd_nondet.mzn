predicate fzn_mdd_nondet(
  array[int] of var int: x, int: N, array[int] of int: level,
  int: E, array[int] of int: from, array[int] of set of int: label, array[int] of int: to
) =
  unchoose_mdd(x, level, from, label, to);
