predicate fzn_increasing_int(array[int] of var int: x) =
  unchoose_increasing(x);
