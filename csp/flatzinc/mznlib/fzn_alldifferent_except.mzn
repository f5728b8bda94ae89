% Ours exempts one value, so the others are turned into that one.
predicate fzn_alldifferent_except(array[int] of var int: xs, set of int: except) =
  if card(except) = 0 then unchoose_all_different(xs)
  elseif card(except) = 1 then unchoose_all_different_except(xs, min(except))
  else unchoose_all_different_except(
    [if v in except then min(except) else v endif | v in xs], min(except))
  endif;
