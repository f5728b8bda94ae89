predicate fzn_table_bool(array[int] of var bool: xs, array[int, int] of bool: tuples) =
  if length(xs) = 0 then true else unchoose_table(xs, array1d(tuples)) endif;
