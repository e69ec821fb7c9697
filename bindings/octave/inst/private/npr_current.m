function [model, fit] = npr_current(model)
% A model of initnpr with the fit that its fields ask for. An add-in's handle is in FIT alone, so
% that the model can be saved.
if ~isscalar(model) || ~all(isfield(model, asked_fields()))
  error('lissom:usage', 'the model is not one that initnpr made');
end
[model.xtrain, model.ytrain] = as_rows(model.xtrain, model.ytrain);
[model.nb_data, model.x_dim] = size(model.xtrain);
[smoother, plugin] = find_smoother(model);
if ~isfield(model, 'lissom') || ~isequaln(model.lissom.recipe, recipe_of(model))
  model = fit_anew(model, smoother, plugin);
end
fit = model.lissom;
fit.plugin = plugin;
end

function names = asked_fields()
names = {'type', 'preprocess', 'xtrain', 'ytrain', 'h', 'kernel', 'degree'};
end

function recipe = recipe_of(model)
recipe = cellfun(@(name) model.(name), asked_fields(), 'UniformOutput', false);
end

function [smoother, plugin] = find_smoother(model)
% An add-in's whole name comes first, so that one called loess is not a local polynomial.
smoothers = {'nadaraya-watson', 'priestley-chao', 'local-poly', 'lssvm'};
if ~ischar(model.type) || numel(model.type) < 2
  error('lissom:usage', 'the type must be the name of a smoother');
end
built_in = strncmpi(model.type, smoothers, 2);
addin = find_addin(model.type, ~any(built_in));
plugin = [];
if ~isempty(addin)
  extra = {model.kernel, model.degree};
  extra = extra(1:find(~cellfun('isempty', extra), 1, 'last'));
  rows = @addin_rows;
  one_bandwidth = numel(model.h) <= 1;
  plugin = @(X, counts, newX, h) rows(addin, X, counts, newX, h, one_bandwidth, extra);
  smoother = plugin;
elseif any(built_in)
  smoother = smoothers{built_in};
else
  error('lissom:usage', ['there is no smoother ''%s'': it must start with na, pr, lo or ls, ', ...
                         'or as a file in a folder addins does'], model.type);
end
end

function model = fit_anew(model, smoother, plugin)
model.scaling = scaling_of(model);
[options, unit] = options_of(model, smoother);
Y = (model.ytrain - model.scaling.y_origin) / model.scaling.y_unit;
% NPRLab's model has independent errors of one variance.
fit = lissom(npr_points(model, model.xtrain), Y, 'smoother', smoother, options{:}, ...
             'variance', 'constant', 'correlation', 'none');
summary = lissom_summary(fit);
if strcmp(smoother, 'lssvm')
  tuned = {summary.gamma, one_if_equal(summary.bandwidth) .^ 2};
  model.h = lssvm_parameters(model.h);
  unset = cellfun('isempty', model.h);
  model.h(unset) = tuned(unset);
elseif isempty(model.h) && ~isempty(plugin)
  model.h = mean(summary.bandwidth);
elseif isempty(model.h)
  model.h = one_if_equal(summary.bandwidth) / unit;
end
fit.plugin = [];
fit.recipe = recipe_of(model);
model.lissom = fit;
end

function scaling = scaling_of(model)
data = [model.xtrain, model.ytrain];
origin = zeros(1, size(data, 2));
unit = origin + 1;
if pick(model.preprocess, {'preprocess', 'original'}, 'preprocessing') == 1
  data = data(all(isfinite(data), 2), :);
  % What cannot be standardised is left for the library to judge.
  if size(data, 1) > 1
    origin = mean(data, 1);
    unit = std(data, 0, 1);
    unit(unit == 0) = 1;
  end
end
scaling = struct('x_origin', origin(1:end - 1), 'x_unit', unit(1:end - 1), ...
                 'y_origin', origin(end), 'y_unit', unit(end));
end

function [options, unit] = options_of(model, smoother)
% UNIT is the library's bandwidth for an h of 1.
options = {};
unit = 1;
h = model.h;
if ischar(smoother)
  kernel = 'rbf';
  if ~isempty(model.kernel)
    kernel = regexprep(lower(model.kernel), {'_kernel$', '^gaussian$', '^lin$'}, ...
                       {'', 'gauss', 'linear'});
  end
  if strcmp(smoother, 'lssvm')
    h = lssvm_parameters(h);
    if ~isempty(h{1})
      options = {'gamma', h{1}};
    end
    h = sqrt(h{2});
  elseif strcmp(kernel, 'rbf')
    kernel = 'gauss';
    unit = 1 / sqrt(2);
  end
  options = [options, {'kernel', kernel}];
  if ~isempty(model.degree)
    options = [options, {'degree', model.degree}];
  end
end
if ~isempty(h)
  options = [options, {'bandwidth', numbers(h, 'h') * unit}];
elseif model.x_dim > 1
  options = [options, {'bandwidths', 'shared'}];
end
end

function h = lssvm_parameters(h)
if isempty(h)
  h = {[], []};
elseif ~iscell(h) || numel(h) ~= 2 || ~isnumeric(h{2}) || any(h{2} <= 0)
  error('lissom:usage', 'for ls-svm, h must be {gam, sig2}, each above 0 or []');
end
h = h(:)';
end
