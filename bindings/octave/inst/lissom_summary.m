function summary = lissom_summary(model, varargin)
%LISSOM_SUMMARY Describe a model.
%   LISSOM_SUMMARY(MODEL) prints a few lines. SUMMARY = LISSOM_SUMMARY(MODEL)
%   gives a struct with rows, smoother, df, sigma, noise and whatever else
%   applies. With options of lissom_band, it describes that band too.
%
%   See also lissom, lissom_band.
narginchk(1, Inf);
check_model(model);
[~, options] = split_options(varargin, struct());
if nargout > 0
  summary = jsondecode(ask('summary', model, options, [], []));
else
  [~, lines] = ask('summary', model, options, [], []);
  fprintf('%s', lines);
end
end
