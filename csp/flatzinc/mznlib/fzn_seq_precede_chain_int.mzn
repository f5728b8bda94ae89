% Ours takes a Boolean for each value and place. Where those are many, a running maximum is smaller.
predicate fzn_seq_precede_chain_int(array[int] of var int: xs) =
  let {
    array[int] of var int: x = array1d(xs);
    int: n = length(x);
    int: top = max([0] ++ [if has_bounds(each) then min(ub(each), n) else n endif | each in x]);
  } in
  if n * top <= 20000 then
    forall(each in x)(each <= top) /\ unchoose_value_precede(x, [v | v in 1..top])
  else
    let { array[0..n] of var 0..top: most } in
    most[0] = 0 /\ forall(i in 1..n)(most[i] = max(most[i - 1], x[i]) /\ x[i] <= most[i - 1] + 1)
  endif;
