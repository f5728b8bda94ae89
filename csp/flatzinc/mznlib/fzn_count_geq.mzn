predicate fzn_count_geq(array[int] of var int: x, var int: y, var int: c) =
  c >= unchoose_occurrences(x, y);
