function [model, summary] = lssvm_fit(model, tuning)
% Fit as the fields say, and fill in those that were tuned. What training adds is out of date.
recipe = lssvm_recipe(model);
fit = lissom(recipe{:}, tuning{:});
summary = lissom_summary(fit);
model = rmfield(model, names_held(model, {'alpha', 'b', 'duration', 'robust_weights'}));
model.status = 'changed';
if isempty(model.gam)
  model.gam = summary.gamma;
end
if isempty(model.bandwidth)
  model.bandwidth = one_if_equal(summary.bandwidth);
end
if isfield(summary.noise, 'constant') && ~any(strcmp(recipe(3:2:end), 'robust-constant'))
  model.delta = summary.noise.constant;
end
fit.recipe = lssvm_recipe(model);
if ischar(model.weights) && ~isempty(model.weights)
  % Reweighting stops just short of its fixed point. The curve is the exact fit for the last weights.
  rows = lissom_residuals(fit);
  model.robust_weights = rows.weight;
  weighted = model;
  weighted.weights = rows.weight;
  recipe = lssvm_recipe(weighted);
  fit.weighted = lissom(recipe{:}, 'variance', 'constant', 'correlation', 'none');
end
model.lissom = fit;
end
