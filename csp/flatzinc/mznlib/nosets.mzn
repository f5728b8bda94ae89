% A set variable becomes one Boolean for each possible member.
%
% This takes the place of MiniZinc's file of the same name, which lets false solutions through: from
% 2.8 to 2.10 it leaves `b` free in `b <-> {} <= t`, and 2.6.4 misuses its half-reified forms.

% The Booleans

% MiniZinc remembers the result of each call, so a set always gets the same Booleans.
function array[int] of var bool: unchoose_members(var set of int: s) :: promise_total =
  if ub(s) = {} then
    let { constraint if is_fixed(s) then true else unchoose_print_as(s, []) endif } in []
  else
    let {
      set of int: span = min(ub(s))..max(ub(s));
      array[int] of var bool: members = array1d(span, [
        if is_fixed(s) then i in fix(s) elseif i in ub(s) then unchoose_member(s, i) else false endif
      | i in span]);
      constraint if is_fixed(s) then true else unchoose_print_as(s, members) endif;
    } in members
  endif;

function var bool: unchoose_member(var set of int: s, int: i) :: promise_total =
  let { var bool: member } in member;

function var bool: unchoose_has(array[int] of var bool: members, int: i) :: promise_total =
  if i in index_set(members) then members[i] else false endif;

% MiniZinc rebuilds the set from its Booleans when it prints a solution.
predicate unchoose_print_as(var set of int: s, array[int] of var bool: members) =
  let { constraint (s = unchoose_set_of(members)) :: is_reverse_map } in true;
function var set of int: unchoose_set_of(array[int] of var bool: members) :: output_only;
function set of int: unchoose_set_of(array[int] of bool: members) :: promise_total =
  {i | i in index_set(members) where members[i]};

% MiniZinc calls this for each set, so that even one in no constraint gets its Booleans.
predicate mzn_reverse_map_var(var set of int: x) =
  let { array[int] of var bool: members = unchoose_members(x) } in true;

% Membership and size

predicate set_in(int: x, var set of int: s) = unchoose_has(unchoose_members(s), x);
predicate set_in_reif(int: x, var set of int: s, var bool: b) =
  b <-> unchoose_has(unchoose_members(s), x);

predicate set_in(var int: x, var set of int: s) = unchoose_in(x, unchoose_members(s));
predicate set_in_reif(var int: x, var set of int: s, var bool: b) =
  b <-> unchoose_in(x, unchoose_members(s));
predicate unchoose_in(var int: x, array[int] of var bool: members) =
  if is_fixed(members) then x in {i | i in index_set(members) where fix(members[i])}
  else members[x] :: maybe_partial
  endif;

predicate set_card(var set of int: s, var int: x) =
  let { array[int] of var bool: members = array1d(unchoose_members(s)) } in
  if length(members) = 0 then x = 0 else bool_lin_eq([1 | each in members], members, x) endif;

% Equality and inclusion

predicate set_eq(var set of int: s, var set of int: t) =
  if has_ub_set(s) /\ has_ub_set(t) then unchoose_same(unchoose_members(s), unchoose_members(t))
  elseif has_ub_set(s) then let { constraint t subset ub(s) } in set_eq(t, s)
  elseif has_ub_set(t) then set_eq(t, s)
  else abort("a set variable needs a finite set of possible members")
  endif;
predicate set_eq_reif(var set of int: s, var set of int: t, var bool: b) =
  b <-> unchoose_same(unchoose_members(s), unchoose_members(t));
predicate set_ne(var set of int: s, var set of int: t) =
  unchoose_differ(unchoose_members(s), unchoose_members(t));
predicate set_ne_reif(var set of int: s, var set of int: t, var bool: b) =
  b <-> unchoose_differ(unchoose_members(s), unchoose_members(t));

predicate unchoose_same(array[int] of var bool: s, array[int] of var bool: t) =
  forall(i in index_set(s) union index_set(t))(unchoose_has(s, i) = unchoose_has(t, i));
predicate unchoose_differ(array[int] of var bool: s, array[int] of var bool: t) =
  exists(i in index_set(s) union index_set(t))(unchoose_has(s, i) != unchoose_has(t, i));

predicate set_subset(var set of int: s, var set of int: t) =
  unchoose_within(unchoose_members(s), unchoose_members(t));
predicate set_subset_reif(var set of int: s, var set of int: t, var bool: b) =
  b <-> unchoose_within(unchoose_members(s), unchoose_members(t));
predicate set_superset(var set of int: s, var set of int: t) = set_subset(t, s);
predicate set_superset_reif(var set of int: s, var set of int: t, var bool: b) =
  set_subset_reif(t, s, b);

predicate unchoose_within(array[int] of var bool: s, array[int] of var bool: t) =
  forall(i in index_set(s))(s[i] -> unchoose_has(t, i));

% Order

predicate set_le(var set of int: s, var set of int: t) = unchoose_before(s, t, false);
predicate set_lt(var set of int: s, var set of int: t) = unchoose_before(s, t, true);
predicate set_le_reif(var set of int: s, var set of int: t, var bool: b) =
  b <-> unchoose_before(s, t, false);
predicate set_lt_reif(var set of int: s, var set of int: t, var bool: b) =
  b <-> unchoose_before(s, t, true);

% Sets compare as their sorted lists do. At the least value that only one of them has, that one
% comes first, unless the other has ended.
function var bool: unchoose_before(var set of int: s, var set of int: t, bool: is_strict)
  :: promise_total =
  let {
    array[int] of var bool: x = unchoose_members(s);
    array[int] of var bool: y = unchoose_members(t);
    array[int] of int: values = [i | i in index_set(x) union index_set(y)];
    int: n = length(values);
    % Each of these is about the values from the k-th on.
    array[1..n + 1] of var bool: x_goes_on;
    array[1..n + 1] of var bool: y_goes_on;
    array[1..n + 1] of var bool: before;
    constraint not x_goes_on[n + 1] /\ not y_goes_on[n + 1] /\ before[n + 1] = not is_strict;
    constraint forall(k in reverse(1..n))(
      let { var bool: in_x = unchoose_has(x, values[k]); var bool: in_y = unchoose_has(y, values[k]) } in
      x_goes_on[k] = (in_x \/ x_goes_on[k + 1]) /\
      y_goes_on[k] = (in_y \/ y_goes_on[k + 1]) /\
      before[k] = (
        (in_x \/ not in_y \/ not x_goes_on[k + 1]) /\
        (in_y \/ not in_x \/ y_goes_on[k + 1]) /\
        (in_x != in_y \/ before[k + 1])));
  } in before[1];

% Operations

function var set of int: set_union(var set of int: x, var set of int: y) :: promise_total =
  let {
    array[int] of var bool: s = unchoose_members(x);
    array[int] of var bool: t = unchoose_members(y);
    set of int: values = unchoose_possible(s) union unchoose_possible(t);
  } in unchoose_set(values, [unchoose_has(s, i) \/ unchoose_has(t, i) | i in values]);

function var set of int: set_intersect(var set of int: x, var set of int: y) :: promise_total =
  let {
    array[int] of var bool: s = unchoose_members(x);
    array[int] of var bool: t = unchoose_members(y);
    set of int: values = unchoose_possible(s) intersect unchoose_possible(t);
  } in unchoose_set(values, [s[i] /\ t[i] | i in values]);

function var set of int: set_diff(var set of int: x, var set of int: y) :: promise_total =
  let {
    array[int] of var bool: s = unchoose_members(x);
    array[int] of var bool: t = unchoose_members(y);
    set of int: values = unchoose_possible(s);
  } in unchoose_set(values, [s[i] /\ not unchoose_has(t, i) | i in values]);

function var set of int: set_symdiff(var set of int: x, var set of int: y) :: promise_total =
  let {
    array[int] of var bool: s = unchoose_members(x);
    array[int] of var bool: t = unchoose_members(y);
    set of int: values = unchoose_possible(s) union unchoose_possible(t);
  } in unchoose_set(values, [unchoose_has(s, i) != unchoose_has(t, i) | i in values]);

predicate set_union(var set of int: s, var set of int: t, var set of int: r) =
  set_eq(r, set_union(s, t));
predicate set_intersect(var set of int: s, var set of int: t, var set of int: r) =
  set_eq(r, set_intersect(s, t));
predicate set_diff(var set of int: s, var set of int: t, var set of int: r) =
  set_eq(r, set_diff(s, t));
predicate set_symdiff(var set of int: s, var set of int: t, var set of int: r) =
  set_eq(r, set_symdiff(s, t));

function set of int: unchoose_possible(array[int] of var bool: members) =
  {i | i in index_set(members) where ub(members[i]) > 0};

% The set that has the k-th of the values if the k-th condition holds.
function var set of int: unchoose_set(set of int: values, array[int] of var bool: conditions)
  :: promise_total =
  if values = {} then {} else
    let {
      var set of values: s;
      array[int] of var bool: members = unchoose_members(s);
      array[int] of int: listed = [i | i in values];
      constraint forall(k in index_set(listed))(members[listed[k]] = conditions[k]);
    } in s
  endif;

% Look-ups

% These spend time only on the sets that the index can reach. `subset` spares a new `y` the
% Booleans for other values, if they are asked for in a later `let`.

predicate array_set_element(var int: idx, array[int] of set of int: xs, var set of int: y) =
  let { set of int: places = dom(idx) intersect 1..length(xs) } in
  if places = {} then false else
    let {
      array[int] of set of int: sets = array1d(xs);
      set of int: span = min(places)..max(places);
      set of int: values = array_union([sets[k] | k in places]);
      set of int: shared = array_intersect([sets[k] | k in places]);
      constraint idx in places;
      constraint y subset values;
    } in
    let { array[int] of var bool: members = unchoose_members(y) } in
    forall(i in index_set(members) diff values)(not members[i]) /\
    forall(i in values)(
      unchoose_has(members, i) =
        if i in shared then true else array1d(span, [i in sets[k] | k in span])[idx] endif)
  endif;

predicate array_var_set_element(var int: idx, array[int] of var set of int: xs, var set of int: y) =
  let { set of int: places = dom(idx) intersect 1..length(xs) } in
  if places = {} then false else
    let {
      array[int] of var set of int: sets = array1d(xs);
      set of int: span = min(places)..max(places);
      set of int: values = array_union([unchoose_possible(unchoose_members(sets[k])) | k in places]);
      array[int] of int: listed = [i | i in values];
      array[int, int] of var bool: has = array2d(span, index_set(listed), [
        each | k in span, each in unchoose_has_each(unchoose_members(sets[k]), values)]);
      constraint idx in places;
      constraint y subset values;
    } in
    let { array[int] of var bool: members = unchoose_members(y) } in
    forall(i in index_set(members) diff values)(not members[i]) /\
    forall(j in index_set(listed))(
      unchoose_has(members, listed[j]) = array1d(span, [has[k, j] | k in span])[idx])
  endif;

function array[int] of var bool: unchoose_has_each(array[int] of var bool: members, set of int: values)
  :: promise_total =
  [if i in index_set(members) then members[i] else false endif | i in values];

% Search

% Each set in turn takes or leaves out its members, from the least or from the greatest.
annotation set_search(array[int] of var set of $$E: x, ann: select, ann: choice, ann: explore) =
  let {
    bool: is_downward = choice = indomain_max \/ choice = outdomain_max;
    ann: value =
      if choice = indomain_min \/ choice = indomain_max \/ choice = indomain then indomain_max
      elseif choice = outdomain_min \/ choice = outdomain_max then indomain_min
      else choice
      endif;
  } in
  seq_search([
    let { array[int] of var bool: members = array1d(unchoose_members(x[k])) } in
    bool_search(if is_downward then reverse(members) else members endif, select, value, explore)
  | k in index_set(x)]);  % not `s in x`: where x is `[{}]`, 2.6.4 finds no type for `s`

% From 2.8 on, MiniZinc flattens a grid of sets itself, so one definition for any shape would clash.
% These go as far as `array6d` does.
annotation set_search(
  array[int, int] of var set of $$E: x, ann: select, ann: choice, ann: explore
) = set_search(array1d(x), select, choice, explore);
annotation set_search(
  array[int, int, int] of var set of $$E: x, ann: select, ann: choice, ann: explore
) = set_search(array1d(x), select, choice, explore);
annotation set_search(
  array[int, int, int, int] of var set of $$E: x, ann: select, ann: choice, ann: explore
) = set_search(array1d(x), select, choice, explore);
annotation set_search(
  array[int, int, int, int, int] of var set of $$E: x, ann: select, ann: choice, ann: explore
) = set_search(array1d(x), select, choice, explore);
annotation set_search(
  array[int, int, int, int, int, int] of var set of $$E: x, ann: select, ann: choice, ann: explore
) = set_search(array1d(x), select, choice, explore);

annotation warm_start(array[int] of var set of int: x, array[int] of set of int: v) =
  warm_start_array([
    let { array[int] of var bool: members = unchoose_members(array1d(x)[k]) } in
    warm_start(array1d(members), [i in array1d(v)[k] | i in index_set(members)])
  | k in 1..min(length(x), length(v))]);
