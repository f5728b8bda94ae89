predicate fzn_table_bool_reif(array[int] of var bool: x, array[int, int] of bool: t, var bool: r) =
  if length(x) = 0 then r else unchoose_table_reif(x, array1d(t), r) endif;
