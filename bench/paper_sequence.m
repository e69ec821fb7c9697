function paper_sequence(time_call)
% Time StatLSSVM's sequence on 1,000 rows (init, tune by 10-fold cross-validation, train,
% simultaneous band), and the same fit and band through C. `make bench-octave` runs it.
seconds = 3;
rand('state', 1);
randn('state', 1);
x = rand(1000, 1);
y = sin(2 * pi * x) + 0.3 * randn(size(x));

octave_times = [];
while sum(octave_times) < seconds
  started = tic();
  model = initlssvm(x, y, [], [], 'gauss_kernel');
  model = trainlssvm(tunelssvm(model, 'crossval', {10, 'mse'}));
  cilssvm(model, 0.05, 'simultaneous');
  octave_times(end + 1) = toc(started);
end

files = {write_doubles([x, y]), write_doubles(x)};
[failed, output] = system(sprintf('"%s" fit 1 0 "%s" "%s" %d %s', time_call, files{:}, ...
                                  seconds, 'tune cv folds 10 bias double-smooth'));
delete(files{:});
if failed
  error('%s failed', time_call);
end
best = [min(octave_times), min(sscanf(output, '%f'))];
fprintf('Octave %.1f ms, C %.1f ms: %.2f times as long\n', 1e3 * best, best(1) / best(2));
end

function file = write_doubles(values)
file = tempname();
stream = fopen(file, 'w');
fwrite(stream, values, 'double');
fclose(stream);
end
