predicate fzn_alldifferent_except_0(array[int] of var int: x) =
  unchoose_all_different_except(x, 0);
