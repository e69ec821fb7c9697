function [at, options] = read_points(model, given)
% Split ([Xt,] name, value, ...) into points, marked as the model's inputs are, and options.
check_model(model);
at = [];
options = given;
if ~isempty(given) && ~ischar(given{1})
  at = struct('x', as_points(given{1}, numel(model.names)), 'names', {model.names}, ...
              'times', model.times);
  if any(model.times)
    at.x = to_seconds(at.x, model.times);
  end
  options = given(2:end);
end
if isempty(options)
  return
end
[own, options] = split_options(options, struct('by', []));
if ~isempty(own.by)
  if isempty(at) || isempty(model.labels)
    error('lissom:usage', '''by'' needs points and a grouped model');
  end
  at = add_groups(at, own.by);
end
end
