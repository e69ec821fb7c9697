function check_model(model)
if ~isscalar(model) || ~isfield(model, 'saved')
  error('lissom:usage', 'the model is not one that lissom or lissom_load made');
end
end
