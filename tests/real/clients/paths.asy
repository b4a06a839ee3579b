// Builds, transforms and intersects curves, keeping a window of them alive.
path[] window = array(32, unitcircle);
int crossings = 0;
for (int i = 0; i < 300; ++i) {
  guide curve;
  for (int j = 0; j < 12; ++j)
    curve = curve .. (1 + (i * j % 7) / 5) * dir(30 * j);
  window[i % 32] = rotate(i) * (curve .. cycle);
  crossings += intersections(window[i * 7 % 32], (-3, 0.1) -- (3, 0.2)).length;
}
write("crossings ", crossings);
real total = 0;
for (path curve : window)
  total += arclength(curve);
write("length ", total);
