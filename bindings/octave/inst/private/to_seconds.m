function X = to_seconds(X, kinds)
% A datenum resolves about 0.01 ms, so whole seconds are whole again after rounding to 1 ms.
for j = find(kinds)
  X(:, j) = round((X(:, j) - epoch(kinds(j))) * 86400e3) / 1e3;
end
end
