function fit = lssvm_curve(model)
% The fit that alpha and b describe. Bands come from model.lissom, which knows if it is robust.
fit = model.lissom;
if isfield(fit, 'weighted')
  fit = fit.weighted;
end
end
