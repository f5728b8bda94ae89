% MiniZinc's own fails on an empty array, and takes the whole model with it.
predicate fzn_increasing_bool_reif(array[int] of var bool: xs, var bool: b) =
  let { array[int] of var bool: row = array1d(xs) } in
  b <-> forall(k in 2..length(row))(row[k - 1] <= row[k]);
