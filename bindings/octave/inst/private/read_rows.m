function [data, options] = read_rows(model, given)
% Split ([X, y,] name, value, ...) into rows, by default the model's own, and options.
check_model(model);
if numel(given) < 2 || ischar(given{1})
  data = model.data;
  [~, options] = split_options(given, struct());
  return
end
[own, options] = split_options(given(3:end), struct('weights', [], 'by', []));
own.names = model.names;
own.response = model.response;
own.by_name = [];
own.time = model.times;
data = make_data(given{1}, given{2}, own);
end
