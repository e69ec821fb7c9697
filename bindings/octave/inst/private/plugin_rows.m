function answer = plugin_rows(smoother, X, w, newX, h)
% Call a user's smoother for the library, whose matrices are transposed. An error becomes its text.
try
  answer = numbers(smoother(X', w, newX', h), 'L')';
  if ~isequal(size(answer), [size(X, 2), size(newX, 2)])
    answer = 'L must have a row for each row of newX and a column for each row of X';
  end
catch failure
  answer = failure.message;
end
end
