predicate fzn_decreasing_int(array[int] of var int: x) =
  unchoose_increasing(reverse(x));
