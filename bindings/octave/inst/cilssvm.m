function ci = cilssvm(model, alpha, kind)
%CILSSVM Bias-corrected confidence intervals of an LS-SVM model.
%   CI = CILSSVM(MODEL, ALPHA, KIND) is n-by-2: the lower and upper limits at
%   the training rows, in their order, at level 1 - ALPHA (0.05 by default).
%   KIND is 'simultaneous', the default, or 'pointwise'.
%
%   The bias is estimated by double smoothing, and the width follows the noise
%   where that varies. Simultaneous limits come from the tube formula.
%
%   See also predlssvm, plotlssvm, lissom_band.
narginchk(1, 3);
if nargin < 2, alpha = []; end
if nargin < 3, kind = 'simultaneous'; end
pick(kind, {'simultaneous', 'pointwise'}, 'kind of interval');
model = lssvm_current(model);
ci = limits_at(model.lissom, model.xtrain, alpha, {'interval', kind, 'bias', 'double-smooth'});
end
