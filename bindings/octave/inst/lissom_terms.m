function terms = lissom_terms(model, varargin)
%LISSOM_TERMS The terms of an additive model, each with its band.
%   TERMS = LISSOM_TERMS(MODEL) evaluates each term over its input's range,
%   and LISSOM_TERMS(MODEL, XT) at the rows of XT. Options are as for
%   lissom_band. TERMS(J) has the input's name and the columns x, fit, se,
%   lower and upper; each term has mean 0 over the fitted rows.
%
%   See also lissom, lissom_band.
narginchk(1, Inf);
[at, options] = read_points(model, varargin);
columns = ask('terms', model, options, [], at);
grouped = ~isempty(model.labels);
terms = cell2struct([model.names; reshape(columns(1 + grouped:end), 5, [])], ...
                    {'name', 'x', 'fit', 'se', 'lower', 'upper'}, 1);
for j = 1:numel(terms)
  terms(j).x = to_days(terms(j).x, model.times(j));
  if grouped
    terms(j).group = group_labels(model, columns{1});
  end
end
end
