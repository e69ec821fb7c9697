function plotnpr(model, ci, Ytrue)
%PLOTNPR Draw a model of initnpr, of one or two inputs.
%   PLOTNPR(MODEL) draws the data in blue and the fit in red.
%   PLOTNPR(MODEL, CI) adds the band of cinpr, and PLOTNPR(MODEL, CI, YTRUE)
%   the true values at the training rows, in green. CI may be [].
%
%   See also initnpr, cinpr.
narginchk(1, 3);
if nargin < 2, ci = []; end
if nargin < 3, Ytrue = []; end
[model, fit] = npr_current(model);
X = model.xtrain;
if model.x_dim > 2
  error('lissom:usage', 'plotnpr draws one or two inputs; for more, see lissom_plot');
elseif ~isempty(ci) && ~isequal(size(ci), [model.nb_data, 2])
  error('lissom:usage', 'ci must have two columns, and a row for each training row');
elseif ~isempty(Ytrue) && numel(Ytrue) ~= model.nb_data
  error('lissom:usage', 'Ytrue must have a value for each training row');
end
band = lissom_band(fit, 'interval', 'none');
band.x = band.x .* model.scaling.x_unit + model.scaling.x_origin;
band.fit = npr_response(model, band.fit);

restore = hold_axes();
if model.x_dim == 1
  [x, order] = sort(X);
  if ~isempty(ci)
    draw_band(x, ci(order, 1), ci(order, 2), [1, 0, 0]);
  end
  draw_toolbox_fit(band, X, model.ytrain, false);
  if ~isempty(Ytrue)
    plot(x, Ytrue(order), 'g-', 'LineWidth', 2);
  end
else
  draw_toolbox_fit(band, X, model.ytrain, false);
  set(findobj(gca(), 'Type', 'surface'), 'FaceColor', 'none', 'EdgeColor', 'r');
  for limit = ci
    plot3(X(:, 1), X(:, 2), limit, '+', 'Color', [0.5, 0.5, 0.5], 'MarkerSize', 3);
  end
  if ~isempty(Ytrue)
    plot3(X(:, 1), X(:, 2), Ytrue(:), 'g.', 'MarkerSize', 8);
  end
end
title(model.type, 'Interpreter', 'none');
end
