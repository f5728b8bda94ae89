predicate fzn_regular_reif(
  array[int] of var int: xs, int: Q, int: S, array[int, int] of int: d, int: q0, set of int: F,
  var bool: b
) =
  unchoose_regular_reif(xs, S, array1d(d), q0, F, b);
