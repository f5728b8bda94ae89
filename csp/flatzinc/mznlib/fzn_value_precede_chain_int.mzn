include "seq_precede_chain.mzn";  % MiniZinc's own file includes it, and models rely on that

% Ours takes a Boolean for each value and place. Where those are many, and the values count up to
% the greatest that occurs, `seq_precede_chain` says the same in less.
predicate fzn_value_precede_chain_int(array[int] of int: order, array[int] of var int: xs) =
  let { array[int] of int: values = array1d(order); int: m = length(order) } in
  if m * length(xs) <= 20000 then unchoose_value_precede(xs, order)
  elseif forall(k in 1..m)(values[k] = values[1] + k - 1)
    /\ forall(x in xs)(if has_bounds(x) then ub(x) <= values[m] else false endif)
  then fzn_seq_precede_chain_int([x - values[1] + 1 | x in xs])
  else unchoose_value_precede(xs, order)
  endif;
