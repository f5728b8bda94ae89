predicate fzn_count_lt(array[int] of var int: xs, var int: value, var int: n) =
  n < unchoose_occurrences(xs, value);
