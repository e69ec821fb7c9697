function rows = lissom_residuals(model, varargin)
%LISSOM_RESIDUALS Each row's fit, residual and final weight.
%   ROWS = LISSOM_RESIDUALS(MODEL) has the columns fit, residual and weight
%   for the fitted rows. A robust model adds the flag aside.
%
%   LISSOM_RESIDUALS(MODEL, X, Y) is for other rows, or for a model from a
%   file. It takes 'weights' and 'by' as lissom does.
%
%   See also lissom, lissom_rows.
narginchk(1, Inf);
[data, options] = read_rows(model, varargin);
[columns, names] = ask('residuals', model, options, data, []);
first = 1 + ~isempty(model.labels);
rows = cell2struct(columns(first:end), names(first:end), 2);
if first > 1
  rows.group = group_labels(model, columns{1});
end
end
