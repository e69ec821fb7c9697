function limits = prednpr(model, Xt, alpha)
%PREDNPR Prediction intervals for a model of initnpr.
%   LIMITS = PREDNPR(MODEL, XT, ALPHA) has the lower and upper limits for a new
%   response at each row of XT, at level 1 - ALPHA (0.05 by default).
%
%   See also cinpr, simnpr.
narginchk(2, 3);
if nargin < 3, alpha = []; end
[model, fit] = npr_current(model);
limits = limits_at(fit, npr_points(model, Xt), alpha, {'interval', 'prediction'});
limits = npr_response(model, limits);
end
