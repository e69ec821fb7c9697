function data = make_data(X, y, own)
% Rows as the gateway reads them, from the arguments of lissom.
[X, y] = as_rows(X, y);
data = struct('x', X, 'y', y);
if nargin == 2
  return
end
if ~isempty(own.weights)
  data.weights = numbers(own.weights, 'weights');
end
if ~isempty(own.names)
  data.names = cellstr(own.names);
  if numel(data.names) ~= size(X, 2)
    error('lissom:usage', '''names'' must have one name for each column of X');
  end
end
if ~isempty(own.response)
  data.response = char(own.response);
end
if ~isempty(own.time)
  data.times = time_kinds(own.time, size(X, 2));
  data.x = to_seconds(X, data.times);
end
if ~isempty(own.by)
  data = add_groups(data, own.by);
end
if ~isempty(own.by_name)
  if isempty(own.by) || ~ischar(own.by_name)
    error('lissom:usage', '''by_name'' must be text, and needs ''by''');
  end
  data.by_name = own.by_name;
end
end

function kinds = time_kinds(kinds, inputs)
% A model holds its kinds as numbers, counted from 0.
names = {'none', 'civil', 'utc', 'of-day'};
if ischar(kinds) || iscellstr(kinds)
  kinds = cellfun(@(kind) pick(kind, names, 'time') - 1, cellstr(kinds));
elseif ~isnumeric(kinds) || ~all(ismember(kinds, 0:numel(names) - 1))
  error('lissom:usage', '''time'' must be one of %s', strjoin(names, ', '));
end
if numel(kinds) ~= inputs
  error('lissom:usage', '''time'' must have one kind for each column of X');
end
end
