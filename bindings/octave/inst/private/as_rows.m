function [X, y] = as_rows(X, y)
% The inputs as n-by-d and the response as a column. A vector may lie either way.
X = numbers(X, 'X');
y = numbers(y, 'Y');
if isempty(y)
  error('lissom:data', 'there are no rows');
elseif ~isvector(y)
  error('lissom:usage', 'Y must be a vector: fit one response at a time');
end
y = y(:);
if size(X, 1) == 1 && numel(y) > 1
  X = X(:);
end
if size(X, 1) ~= numel(y)
  error('lissom:usage', 'X has %d rows, but Y has %d', size(X, 1), numel(y));
end
end
