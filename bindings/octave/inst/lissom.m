function model = lissom(X, y, varargin)
%LISSOM Fit a smooth curve or surface, with nothing to tune.
%   MODEL = LISSOM(X, Y) fits the automatic smoother to the n-by-d inputs X
%   and the n responses Y. Rows with NaN are dropped. MODEL is a plain struct.
%
%   MODEL = LISSOM(X, Y, NAME, VALUE, ...) takes the options of the fit that
%   lissom_options lists, such as 'smoother', 'bandwidth' and 'robust', and:
%
%     'weights'   n precision weights
%     'by'        n group labels, as numbers or a cell of strings: a fit each
%     'names'     the names of the inputs, and 'response' that of Y
%     'by_name'   the name of the groups' column, by which the other front
%                 ends find it in a table
%     'time'      'civil' or 'utc' if X holds datenums, or 'of-day' for parts
%                 of a day; a cell gives one for each input, or 'none'
%     'smoother'  may be a function L = f(X, w, newX, h), whose rows give the
%                 fit at newX as L * y, for distinct X with weights w
%
%   Example:
%     x = rand(200, 1); y = sin(6 * x) + 0.3 * randn(200, 1);
%     model = lissom(x, y);
%     band = lissom_band(model);
%
%   See also lissom_band, lissom_plot, lissom_summary, lissom_options.
if nargin < 2
  error('lissom:usage', 'lissom needs X and Y');
end
plugin = [];
guarded = [];
options = {};
if nargin == 2
  data = make_data(X, y);
else
  [own, options] = split_options(varargin, struct('weights', [], 'by', [], 'names', [], ...
                                                  'response', [], 'by_name', [], 'time', [], ...
                                                  'smoother', []));
  data = make_data(X, y, own);
  [plugin, options] = choose_plugin(own.smoother, options);
  guarded = gateway_plugin(plugin);
end
[model, saved] = lissom_mex('fit', [], guarded, options, data, []);
model.saved = saved;
model.plugin = plugin;
model.data = data;
if ~isempty(model.labels)
  warn_of_failed_groups(model);
end
end

function warn_of_failed_groups(model)
summary = lissom_summary(model);
if summary.failed > 0
  warning('lissom:groups', '%d of %d groups could not be fitted; lissom_summary says why', ...
          summary.failed, numel(model.labels));
end
end
