function draw_panels(model, options, colour, errors)
% A panel for each input, on one scale: the fit with the other inputs at their means, and the
% partial residuals. An additive model shows each term's own band, or ERRORS standard errors.
[panels, summary] = profiles(model, options);
across = ceil(sqrt(numel(panels)));
down = ceil(numel(panels) / across);
shown = [];
clf();
for j = 1:numel(panels)
  panel = panels{j};
  if ~isempty(errors)
    panel.lower = panel.fit - errors * panel.se;
    panel.upper = panel.fit + errors * panel.se;
  end
  % In shares of a cell, the left and lower margins hold ticks and a name.
  corner = [mod(j - 1, across), down - ceil(j / across)];
  margin = [0.02, 0.13 * down];
  position = [corner + margin, 0.94 - margin] ./ [across, down, across, down];
  shown(j) = axes('Position', position .* [0.86, 0.96, 0.86, 0.96] + [0.13, 0.04, 0, 0], ...
                  'FontSize', 10 - min(3, across - 1));
  limits(j, :) = draw_panel(model, panel, j, colour, is_slope(summary));
  name_axis('x', model.names{j}, model.times(j));
  if mod(j - 1, across) == 0
    name_axis('y', response_name(model, summary), 0);
  else
    set(shown(j), 'YTickLabel', {});
  end
  ticks = get(shown(j), 'XTick');
  if model.times(j) == 0 && numel(ticks) * across > 14
    set(shown(j), 'XTick', ticks(1 + mod(numel(ticks), 2):2:end));
  end
end
limits = [min(limits(:, 1)), max(limits(:, 2))];
if limits(2) > limits(1)
  set(shown, 'YLim', limits + [-0.04, 0.04] * diff(limits));
end
end

function [panels, summary] = profiles(model, options)
steps = 100;
summary = lissom_summary(model);
parts = {summary};
if ~isempty(model.labels)
  parts = as_cell(summary.groups);
  parts = parts(cellfun(@(part) isfield(part, 'inputs'), parts));
end
inputs = numel(model.names);
X = [];
by = {};
for k = 1:numel(parts)
  facts = as_cell(parts{k}.inputs);
  own = repmat(cellfun(@(input) input.mean, facts(:)'), steps * inputs, 1);
  for j = 1:inputs
    own((j - 1) * steps + (1:steps), j) = linspace(facts{j}.min, facts{j}.max, steps);
  end
  X = [X; to_days(own, model.times)];
  if ~isempty(model.labels)
    by = [by; repmat({parts{k}.group}, steps * inputs, 1)];
  end
end
[band, summary] = lissom_band(model, X, 'by', by, options{:});
% Terms have no prediction intervals and no slopes.
by_term = model.additive && ~is_slope(summary) && ~any(strcmpi(options, 'prediction'));
if by_term
  terms = lissom_terms(model, X, 'by', by, options{:});
end
varied = mod(floor((0:size(X, 1) - 1)' / steps), inputs) + 1;
panels = cell(1, inputs);
for j = 1:inputs
  own = band;
  own.x = band.x(:, j);
  if by_term
    own.se = terms(j).se;
    own.lower = band.fit + terms(j).lower - terms(j).fit;
    own.upper = band.fit + terms(j).upper - terms(j).fit;
  end
  panels{j} = structfun(@(column) column(varied == j), own, 'UniformOutput', false);
end
end

function limits = draw_panel(model, panel, input, colour, slope)
restore = hold_axes();
[in_band, in_data] = group_members(model, panel);
values = [panel.fit; panel.lower; panel.upper];
with_rows = ~isempty(model.data) && ~slope;
if with_rows
  rows = lissom_residuals(model);
  x = to_days(model.data.x(:, input), model.times(input));
end
for g = unique(in_band)'
  own = in_band == g;
  if ~isempty(model.labels)
    colour = palette(g);
  end
  draw_band(panel.x(own), panel.lower(own), panel.upper(own), colour);
  if with_rows
    partial = interp1(panel.x(own), panel.fit(own), x(in_data == g)) + rows.residual(in_data == g);
    draw_points(x(in_data == g), partial, 0.3 + 0.5 * colour, numel(model.names) > 4);
    values = [values; partial];
  end
  plot(panel.x(own), panel.fit(own), 'Color', colour, 'LineWidth', 2);
end
xlim([min(panel.x), max(panel.x)]);
limits = [min(values), max(values)];
end
