function draw_band(x, low, high, colour)
% Shade each stretch on which the band is known. X rises.
edges = diff([false; isfinite(low) & isfinite(high); false]);
for stretch = [find(edges > 0), find(edges < 0) - 1]'
  k = (stretch(1):stretch(2))';
  patch([x(k); flipud(x(k))], [low(k); flipud(high(k))], colour, 'EdgeColor', 'none', ...
        'FaceAlpha', 0.25);
end
end
