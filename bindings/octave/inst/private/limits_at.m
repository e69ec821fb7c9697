function [limits, summary] = limits_at(fit, X, alpha, options)
% A band as the toolboxes give it: lower and upper limits, at level 1 - ALPHA.
if isempty(alpha)
  alpha = 0.05;
elseif ~isnumeric(alpha) || ~isscalar(alpha) || ~(alpha > 0 && alpha < 1)
  error('lissom:usage', 'alpha must be a number between 0 and 1');
end
if nargout > 1
  [band, summary] = lissom_band(fit, X, 'level', 1 - alpha, options{:});
else
  band = lissom_band(fit, X, 'level', 1 - alpha, options{:});
end
limits = [band.lower, band.upper];
end
