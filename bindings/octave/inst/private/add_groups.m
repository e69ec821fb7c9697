function data = add_groups(data, by)
% Number the labels from 0. NaN or an empty string puts a row in no group; one label serves all.
if iscellstr(by) || ischar(by)
  by = cellstr(by);
  known = ~cellfun('isempty', by(:));
  [labels, ~, number] = unique(by(known));
else
  by = numbers(by, '''by''');
  known = ~isnan(by(:));
  [values, ~, number] = unique(by(known));
  labels = arrayfun(@label_of, values, 'UniformOutput', false);
end
data.labels = labels;
data.groups = NaN(size(known));
data.groups(known) = number - 1;
rows = size(data.x, 1);
if isscalar(known)
  data.groups = repmat(data.groups, rows, 1);
elseif numel(known) ~= rows
  error('lissom:usage', '''by'' has %d labels for %d rows', numel(known), rows);
end
end

function label = label_of(value)
label = sprintf('%.15g', value);
if str2double(label) ~= value
  label = sprintf('%.17g', value);
end
end
