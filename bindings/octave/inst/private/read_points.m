function [at, options] = read_points(model, given)
% Split ([Xt,] name, value, ...) into points, marked as the model's inputs are, and options.
check_model(model);
at = [];
if ~isempty(given) && ~ischar(given{1})
  at = struct('x', to_seconds(as_points(given{1}, numel(model.names)), model.times), ...
              'names', {model.names}, 'times', model.times);
  given(1) = [];
end
[own, options] = split_options(given, struct('by', []));
if ~isempty(own.by)
  if isempty(at) || isempty(model.labels)
    error('lissom:usage', '''by'' needs points and a grouped model');
  end
  at = add_groups(at, own.by);
end
end
