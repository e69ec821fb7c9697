function L = lissom_rows(model, Xt, varargin)
%LISSOM_ROWS The smoother's rows, such that the fit is L * y.
%   L = LISSOM_ROWS(MODEL) is the n-by-n smoother matrix, and
%   L = LISSOM_ROWS(MODEL, XT) has a row for each row of XT.
%
%   LISSOM_ROWS(MODEL, XT, X, Y) gives a model from a file its rows again. It
%   takes 'weights' as lissom does.
%
%   See also lissom, lissom_residuals.
narginchk(1, Inf);
at = [];
if nargin > 1
  at = read_points(model, {Xt});
end
[data, options] = read_rows(model, varargin);
L = ask('rows', model, options, data, at)';
end
