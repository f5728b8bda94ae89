predicate fzn_disjunctive(array[int] of var int: s, array[int] of var int: d) =
  if exists(each in d)(ub(each) < 0) then false else unchoose_no_overlap(s, d) endif;
