predicate fzn_lex_lesseq_bool(array[int] of var bool: x, array[int] of var bool: y) =
  unchoose_lex_less(x, y, false);
