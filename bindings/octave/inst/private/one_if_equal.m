function values = one_if_equal(values)
% A row of bandwidths, or one if they differ only by rounding.
values = values(:)';
if all(abs(values - values(1)) <= 1e-12 * values(1))
  values = values(1);
end
end
