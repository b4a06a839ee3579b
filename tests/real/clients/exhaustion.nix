# Fills a limited heap. Nix's handler throws a C++ exception through the collector's frames.
let
  rows = builtins.genList (row: builtins.genList (column: row * column) 1000) 5000;
in
builtins.deepSeq rows (builtins.length rows)
