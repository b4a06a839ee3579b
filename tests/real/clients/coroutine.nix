# Nix runs the filter of a source on a coroutine's stack, and does not tell the collector. This
# filter allocates enough to collect there, while the main stack holds a half-built result.
let
  inherit (builtins) filterSource foldl' genList stringLength;
  weigh = names: foldl' (sum: name: sum + stringLength name) 0 names;
  names = prefix: genList (i: "${prefix}-${toString i}") 10000;
  keep = path: type: weigh (names (baseNameOf path)) > 150000;
  held = names "held";
in
[ (weigh held) (baseNameOf (filterSource keep ./.)) (weigh held) ]
