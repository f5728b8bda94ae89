predicate fzn_bin_packing_load(
  array[int] of var int: load, array[int] of var int: bin, array[int] of int: weight
) =
  unchoose_bin_packing_load(load, bin, weight, unchoose_first(index_set(load)));
