function draw_points(x, y, colour, small)
k = thinned(numel(y));
if ~isempty(k)
  plot(x(k), y(k), '.', 'Color', colour, 'MarkerSize', 8 - 4 * (small || numel(k) > 1000));
end
end
