predicate fzn_bin_packing_capa(
  array[int] of int: capacity, array[int] of var int: bin, array[int] of int: weight
) =
  unchoose_bin_packing(capacity, bin, weight, unchoose_first(index_set(capacity)));
