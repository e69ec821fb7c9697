function model = lssvm_checked(model)
% A model of initlssvm, with its sizes following its data.
if ~isscalar(model) || ...
   ~all(isfield(model, {'xtrain', 'ytrain', 'gam', 'kernel_type', 'bandwidth', 'weights'}))
  error('lissom:usage', 'the model is not one that initlssvm made');
end
[model.xtrain, model.ytrain] = as_rows(model.xtrain, model.ytrain);
[model.nb_data, model.x_dim] = size(model.xtrain);
end
