function draw_toolbox_fit(band, X, Y, as_contour)
% As both toolboxes draw: the data in blue, and a curve in red.
if size(X, 2) == 1
  restore = hold_axes();
  draw_points(X, Y, 'b', false);
  plot(band.x, band.fit, 'r-', 'LineWidth', 2);
  xlabel('X');
  ylabel('Y');
else
  draw_surface(band, X, Y, as_contour);
  xlabel('X_1');
  ylabel('X_2');
  zlabel('Y');
end
end
