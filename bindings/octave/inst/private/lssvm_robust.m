function model = lssvm_robust(model)
% Give a model the default weight function, unless it has one.
if isempty(model.weights)
  model.weights = 'wmyriad';
elseif ~ischar(model.weights)
  error('lissom:usage', ['the field weights holds either numbers or a weight function; ', ...
                         'for both at once, see lissom']);
end
end
