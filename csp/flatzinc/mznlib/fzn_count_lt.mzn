predicate fzn_count_lt(array[int] of var int: x, var int: y, var int: c) =
  c < unchoose_occurrences(x, y);
