function [ci, c] = cinpr(model, alpha, correction, terms)
%CINPR A simultaneous confidence band for a model of initnpr.
%   [CI, C] = CINPR(MODEL, ALPHA) is the band at level 1 - ALPHA (0.05 by
%   default). CI is n-by-2: the lower and upper limits at the training rows, in
%   their order. C is the critical value of the volume-of-tube formula.
%
%   CINPR(MODEL, ALPHA, CORRECTION): with 'biascorr', the default, the band is
%   the fit plus or minus C + delta standard errors, where delta allows for the
%   bias that undersmoothing shows. With 'nobiascorr', delta is 0.
%
%   CINPR(MODEL, ALPHA, CORRECTION, TERMS) also solves the first 1, 2 or 3
%   terms of the formula for several inputs. The band never narrows for it.
%
%   See also initnpr, prednpr, plotnpr.
narginchk(1, 4);
if nargin < 2, alpha = []; end
if nargin < 3 || isempty(correction), correction = 'biascorr'; end
biases = {'undersmooth', 'none'};
options = {'bias', biases{pick(correction, {'biascorr', 'nobiascorr'}, 'correction')}};
[model, fit] = npr_current(model);
if nargin == 4 && ~isempty(terms)
  if ~isscalar(terms) || ~any(terms == 1:3)
    error('lissom:usage', 'the number of terms must be 1, 2 or 3');
  elseif model.x_dim > 1
    options = [options, {'tube-terms', terms}];
  end
end
[ci, summary] = limits_at(fit, fit.data.x, alpha, options);
ci = npr_response(model, ci);
c = summary.tube.critical;
end
