predicate fzn_table_int_reif(array[int] of var int: x, array[int, int] of int: t, var bool: r) =
  if length(x) = 0 then r else unchoose_table_reif(x, array1d(t), r) endif;
