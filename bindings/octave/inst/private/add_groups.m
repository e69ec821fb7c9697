function data = add_groups(data, by)
% Number the labels from 0. NaN or an empty string puts a row in no group.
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
end

function label = label_of(value)
label = sprintf('%.15g', value);
if str2double(label) ~= value
  label = sprintf('%.17g', value);
end
end
