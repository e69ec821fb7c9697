function draw_surface(band, x, y, as_contour)
% A fit on a grid of two inputs, with the rows X and Y.
first = unique(band.x(:, 1));
second = unique(band.x(:, 2));
heights = reshape(band.fit, numel(first), numel(second))';
k = thinned(numel(y));
restore = hold_axes();
if as_contour
  contourf(first, second, heights, 12);
  plot(x(k, 1), x(k, 2), 'k.', 'MarkerSize', 8);
  axis([first(1), first(end), second(1), second(end)]);
  colorbar();
  % With gnuplot, a colour bar pushes the title and the lower label off the page.
  set(gca(), 'Position', get(gca(), 'Position') .* [1, 1, 1, 0.9] + [0, 0.04, 0, 0]);
else
  surf(first, second, heights, 'EdgeColor', 'none');
  plot3(x(k, 1), x(k, 2), y(k), 'b.', 'MarkerSize', 8);
  view(3);
  grid('on');
  set(gca(), 'Box', 'off');
end
end
