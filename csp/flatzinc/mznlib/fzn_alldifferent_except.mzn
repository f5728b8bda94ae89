% Ours exempts one value, so the others are turned into that one.
predicate fzn_alldifferent_except(array[int] of var int: x, set of int: S) =
  if card(S) = 0 then unchoose_all_different(x)
  elseif card(S) = 1 then unchoose_all_different_except(x, min(S))
  else unchoose_all_different_except([if v in S then min(S) else v endif | v in x], min(S))
  endif;
