function X = as_points(X, inputs)
% Points as m-by-INPUTS. For one input, a vector may lie either way.
X = numbers(X, 'Xt');
if inputs == 1 && size(X, 1) == 1 || ~any(size(X))
  X = reshape(X, [], inputs);
elseif size(X, 2) ~= inputs
  error('lissom:usage', 'the points have %d columns, but the model has %d', size(X, 2), inputs);
end
end
