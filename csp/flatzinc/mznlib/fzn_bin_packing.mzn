predicate fzn_bin_packing(int: capacity, array[int] of var int: bin, array[int] of int: weight) =
  if length(bin) = 0 then true else
    let { set of int: bins = lb_array(bin)..ub_array(bin) } in
    unchoose_bin_packing([capacity | b in bins], bin, weight, min(bins))
  endif;
