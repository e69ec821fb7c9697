function values = numbers(values, name)
% A real matrix as full doubles; one that is so already is not copied.
if ~(isnumeric(values) || islogical(values)) || ~isreal(values) || ~ismatrix(values)
  error('lissom:usage', '%s must be a real matrix', name);
end
values = full(double(values));
end
