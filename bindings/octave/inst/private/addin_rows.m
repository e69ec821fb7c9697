function L = addin_rows(addin, X, counts, newX, h, one_bandwidth, extra)
% The library's rows from an add-in. It knows no weights, so tied rows are given to it one by one.
if one_bandwidth
  h = mean(h);
end
point = repelem((1:size(X, 1))', max(1, round(counts)), 1);
[~, L, ~] = addin(X(point, :), zeros(size(point)), newX, h, extra{:});
if numel(point) > size(X, 1) && size(L, 2) == numel(point)
  L = L * sparse(1:numel(point), point, 1);
end
end
