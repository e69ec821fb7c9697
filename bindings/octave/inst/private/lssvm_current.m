function model = lssvm_current(model)
% A model whose field lissom is the fit that its other fields ask for.
model = lssvm_checked(model);
if ~isfield(model, 'lissom') || ~isequaln(model.lissom.recipe, lssvm_recipe(model))
  model = lssvm_fit(model, {});
end
end
