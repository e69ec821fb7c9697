function check_model(model)
if ~isscalar(model) || ~all(isfield(model, {'saved', 'plugin', 'names', 'times', 'labels'}))
  error('lissom:usage', 'the model is not one that lissom or lissom_load made');
end
end
