% MiniZinc reads this file for every model that it flattens for unchoose.

include "nosets.mzn";  % a set variable becomes one Boolean for each possible member

% The relations that MiniZinc can reify only if the solver says how.

predicate array_bool_xor_reif(array[int] of var bool: xs, var bool: b);
predicate bool_lin_eq_reif(array[int] of int: as, array[int] of var bool: xs, var int: y, var bool: b);
predicate bool_lin_le_reif(array[int] of int: as, array[int] of var bool: xs, int: y, var bool: b);
predicate int_plus_reif(var int: x, var int: y, var int: z, var bool: b);

% What fzn-unchoose takes besides the builtins. The fzn_*.mzn files lead the globals here.
% An argument `first` is the index at which the model's array started.

predicate unchoose_all_different(array[int] of var int: x);
predicate unchoose_all_different_except(array[int] of var int: x, int: exempt);
predicate unchoose_among(var int: total, array[int] of var int: x, set of int: members);
predicate unchoose_arg_max(array[int] of var int: x, var int: place, int: first);
predicate unchoose_arg_max_reif(array[int] of var int: x, var int: place, int: first, var bool: r);
predicate unchoose_arg_min(array[int] of var int: x, var int: place, int: first);
predicate unchoose_arg_min_reif(array[int] of var int: x, var int: place, int: first, var bool: r);
% `steps` holds a state, a value and the next state for each step.
predicate unchoose_automaton(
  array[int] of var int: x, array[int] of int: steps, int: start, set of int: accepting);
predicate unchoose_automaton_reif(
  array[int] of var int: x, array[int] of int: steps, int: start, set of int: accepting, var bool: r);
predicate unchoose_bin_packing(
  array[int] of int: capacity, array[int] of var int: bin, array[int] of int: size, int: first);
predicate unchoose_bin_packing_load(
  array[int] of var int: load, array[int] of var int: bin, array[int] of int: size, int: first);
predicate unchoose_cardinality(
  array[int] of var int: x, array[int] of int: value, array[int] of var int: total);
predicate unchoose_cardinality_between(
  array[int] of var int: x, array[int] of int: value, array[int] of int: low, array[int] of int: high);
predicate unchoose_circuit(array[int] of var int: x, int: first);
predicate unchoose_circuit_reif(array[int] of var int: x, int: first, var bool: r);
predicate unchoose_count(array[int] of var int: x, var int: value, var int: total);
predicate unchoose_cumulative(
  array[int] of var int: start, array[int] of var int: duration, array[int] of var int: demand,
  var int: capacity);
predicate unchoose_increasing(array[int] of var int: x);
predicate unchoose_inverse(
  array[int] of var int: x, int: x_first, array[int] of var int: y, int: y_first);
predicate unchoose_lex_less(array[int] of var int: x, array[int] of var int: y, bool: is_strict);
predicate unchoose_no_overlap(array[int] of var int: start, array[int] of var int: duration);
predicate unchoose_no_overlap_2d(
  array[int] of var int: x, array[int] of var int: y,
  array[int] of var int: width, array[int] of var int: height);
predicate unchoose_nvalue(var int: total, array[int] of var int: x);
predicate unchoose_regular(
  array[int] of var int: x, int: symbols, array[int] of int: next, int: start, set of int: accepting);
predicate unchoose_regular_reif(
  array[int] of var int: x, int: symbols, array[int] of int: next, int: start, set of int: accepting,
  var bool: r);
predicate unchoose_subcircuit(array[int] of var int: x, int: first);
predicate unchoose_subcircuit_reif(array[int] of var int: x, int: first, var bool: r);
predicate unchoose_table(array[int] of var int: x, array[int] of int: cells);
predicate unchoose_table_reif(array[int] of var int: x, array[int] of int: cells, var bool: r);
predicate unchoose_value_precede(array[int] of var int: x, array[int] of int: values);

function int: unchoose_first(set of int: indexes) =
  if card(indexes) = 0 then 1 else min(indexes) endif;

function array[int] of int: unchoose_steps(array[int, int] of int: next) = [
  [q, v, next[q, v]][k]
| q in index_set_1of2(next), v in index_set_2of2(next) where next[q, v] > 0, k in 1..3];

predicate unchoose_mdd(
  array[int] of var int: x, array[int] of int: level,
  array[int] of int: from, array[int] of set of int: label, array[int] of int: to
) =
  unchoose_automaton(
    x,
    [
      [from[e], v, to[e]][k]
    | e in index_set(from), v in label[e] intersect dom(x[level[from[e]]]), k in 1..3
    ],
    1, {0});

function var int: unchoose_occurrences(array[int] of var int: x, var int: value) :: promise_total =
  let {
    var 0..length(x): total :: is_defined_var;
    constraint unchoose_count(x, value, total);
  } in total;

% fzn-unchoose takes the half-reified builtins (`_imp`), but they are not declared here: MiniZinc
% 2.6.4 would use them in the wrong direction inside `not (bool2int(x > z) > y)`, and so let
% false solutions through.
