function [own, options] = split_options(pairs, own)
% Fill the fields of OWN from names and values. The other pairs are the library's.
options = {};
if isempty(pairs)
  return
end
if mod(numel(pairs), 2) ~= 0 || ~iscellstr(pairs(1:2:end))
  error('lissom:usage', 'options come in pairs of a name and a value');
end
for k = 1:2:numel(pairs)
  name = strrep(lower(pairs{k}), '_', '-');
  value = pairs{k + 1};
  field = strrep(name, '-', '_');
  if isfield(own, field)
    own.(field) = value;
  elseif isnumeric(value)
    options = [options, {name, double(value)}];
  else
    options = [options, {name, value}];
  end
end
end
