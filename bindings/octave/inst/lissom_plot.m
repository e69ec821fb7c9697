function lissom_plot(model, varargin)
%LISSOM_PLOT Draw a model with its band and its data.
%   LISSOM_PLOT(MODEL) draws a curve for one input, a surface for two, and a
%   panel for each input of an additive model or of one with more inputs,
%   with the others at their means. Rows set aside as outliers are crosses.
%   Groups get a colour each; with several inputs they are drawn as panels.
%
%   LISSOM_PLOT(MODEL, NAME, VALUE, ...) takes the options of lissom_band, and
%   'style', 'surface' or 'contour', for two inputs.
%
%   See also lissom, lissom_band.
narginchk(1, Inf);
check_model(model);
[own, options] = split_options(varargin, struct('style', []));
inputs = numel(model.names);
surface_wanted = inputs == 2 && ~model.additive && isempty(model.labels);
if ~isempty(own.style)
  pick(own.style, {'surface', 'contour'}, 'style');
  if inputs ~= 2 || ~isempty(model.labels)
    error('lissom:usage', '''style'' applies only to two inputs without groups');
  end
  surface_wanted = true;
end
if inputs == 1
  draw_curves(model, options);
elseif surface_wanted
  [band, summary] = lissom_band(model, 'interval', 'none', options{:});
  [x, y] = shown_rows(model, summary);
  draw_surface(band, x, y, strcmpi(own.style, 'contour'));
  name_axis('x', model.names{1}, model.times(1));
  name_axis('y', model.names{2}, model.times(2));
  name_axis('z', response_name(model, summary), 0);
else
  draw_panels(model, options, palette(1), []);
  return
end
[~, ~, caption] = ask('summary', model, {}, [], []);
% A long caption loses its last parts: gnuplot misplaces a title of two lines above a surface.
caption = regexprep(strtrim(caption), '^(?=.{55})(.{1,54}), .*', '$1');
title(caption, 'Interpreter', 'none', 'FontWeight', 'normal');
end

function draw_curves(model, options)
[band, summary] = lissom_band(model, options{:});
[x, y] = shown_rows(model, summary);
restore = hold_axes();
[in_band, in_data] = group_members(model, band);
aside = false(size(y));
if ~isempty(y)
  rows = lissom_residuals(model);
  if isfield(rows, 'aside')
    aside = rows.aside == 1;
  end
end
for g = unique(in_band)'
  own = in_band == g;
  draw_band(band.x(own), band.lower(own), band.upper(own), palette(g));
end
curves = [];
for g = unique(in_band)'
  if ~isempty(y)
    draw_points(x(in_data == g & ~aside), y(in_data == g & ~aside), 0.7 * palette(g), false);
  end
  curves(end + 1) = plot(band.x(in_band == g), band.fit(in_band == g), 'Color', palette(g), ...
                         'LineWidth', 2);
end
if any(aside)
  % Outliers would flatten the curve, so the far ones are drawn at the edge.
  kept = [y(~aside); band.lower; band.upper];
  room = [min(kept), max(kept)] + [-0.5, 0.5] * (max(kept) - min(kept));
  plot(x(aside), min(max(y(aside), room(1)), room(2)), 'x', 'Color', [0.8, 0.2, 0.1]);
  if room(2) > room(1)
    ylim([max(room(1), min(ylim())), min(room(2), max(ylim()))]);
  end
end
if ~isempty(model.labels) && numel(curves) <= 12
  set(legend(curves, model.labels(unique(in_band)), 'Location', 'eastoutside'), ...
      'Interpreter', 'none', 'Box', 'off');
end
xlim([min(band.x), max(band.x)]);
name_axis('x', model.names{1}, model.times);
name_axis('y', response_name(model, summary), 0);
end

function [x, y] = shown_rows(model, summary)
x = zeros(0, numel(model.names));
y = zeros(0, 1);
if ~isempty(model.data) && ~is_slope(summary)
  x = to_days(model.data.x, model.times);
  y = model.data.y;
end
end
