predicate fzn_increasing_bool(array[int] of var bool: x) =
  unchoose_increasing(x);
