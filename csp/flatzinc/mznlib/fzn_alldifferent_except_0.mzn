predicate fzn_alldifferent_except_0(array[int] of var int: vs) =
  unchoose_all_different_except(vs, 0);
