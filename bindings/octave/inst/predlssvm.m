function limits = predlssvm(model, Xt, alpha)
%PREDLSSVM Prediction intervals of an LS-SVM model.
%   LIMITS = PREDLSSVM(MODEL, XT, ALPHA) has the lower and upper limits for a
%   new response at each row of XT, at level 1 - ALPHA (0.05 by default).
%
%   See also cilssvm, simlssvm.
narginchk(2, 3);
if nargin < 3, alpha = []; end
model = lssvm_current(model);
limits = limits_at(model.lissom, numbers(Xt, 'Xt'), alpha, ...
                   {'interval', 'prediction', 'bias', 'double-smooth'});
end
