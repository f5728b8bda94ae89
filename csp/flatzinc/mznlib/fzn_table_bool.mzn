predicate fzn_table_bool(array[int] of var bool: x, array[int, int] of bool: t) =
  if length(x) = 0 then true else unchoose_table(x, array1d(t)) endif;
