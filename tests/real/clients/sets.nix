# Overlay-style attribute sets and list pipelines.
let
  inherit (builtins) attrValues foldl' genList listToAttrs mapAttrs stringLength;
  mix = sum: n: let x = sum * 31 + n; in x - (x / 1000000007) * 1000000007;
  package = id: { name = "p${toString id}"; value = { inherit id; deps = genList (j: id + j) 4; }; };
  base = listToAttrs (genList package 5000);
  overlay = round: name: old:
    old // { tag = "${name}-${toString round}"; deps = map (d: d * 3 + round) old.deps; };
  score = sum: p: foldl' mix (mix sum (stringLength p.tag)) p.deps;
in
genList (round: foldl' score 0 (attrValues (mapAttrs (overlay round) base))) 20
