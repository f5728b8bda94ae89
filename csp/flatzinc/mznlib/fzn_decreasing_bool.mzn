predicate fzn_decreasing_bool(array[int] of var bool: x) =
  unchoose_increasing(reverse(x));
