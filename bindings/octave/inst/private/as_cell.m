function list = as_cell(list)
% jsondecode gives a list of objects as a struct array only if they have the same keys.
if isstruct(list)
  list = num2cell(list);
end
end
