include "alldifferent.mzn";  % MiniZinc's own file includes it, and models rely on that

predicate fzn_subcircuit(array[int] of var int: xs) =
  unchoose_subcircuit(xs, unchoose_first(index_set(xs)));
