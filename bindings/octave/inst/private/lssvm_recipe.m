function recipe = lssvm_recipe(model)
% The arguments of lissom that a model's fields stand for. A fit holds while they stay the same.
recipe = [{model.xtrain, model.ytrain}, lssvm_kernel(model.kernel_type)];
if ~isempty(model.gam)
  recipe = [recipe, {'gamma', model.gam}];
end
if ~isempty(model.bandwidth)
  recipe = [recipe, {'bandwidth', model.bandwidth}];
elseif ~strcmpi(model.kernel_type, 'lin_kernel') && model.x_dim > 1 && ...
       ~(isfield(model, 'bandwidths') && strcmpi(model.bandwidths, 'multiple'))
  recipe = [recipe, {'bandwidths', 'shared'}];
end
if ischar(model.weights) && ~isempty(model.weights)
  chosen = pick(model.weights, {'whuber', 'wmyriad', 'whampel', 'wlogistic'}, 'weight function');
  recipe = [recipe, {'robust', model.weights(2:end)}];
  if chosen <= 2 && isfield(model, 'delta') && ~isempty(model.delta)
    recipe = [recipe, {'robust-constant', model.delta}];
  end
else
  recipe = [recipe, {'weights', model.weights}];
end
end
