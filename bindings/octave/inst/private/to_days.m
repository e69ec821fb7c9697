function X = to_days(X, kinds)
for j = find(kinds)
  X(:, j) = X(:, j) / 86400 + epoch(kinds(j));
end
end
