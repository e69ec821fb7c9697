% Usage: octave-cli time_call.m INPUTS DATA AT BUDGET [OPTION VALUE]...
%
% As time_call.c, through the Octave package: installed, or on the path.
if isempty(which('lissom_band'))
  pkg('load', 'lissom');
end
words = argv()';
inputs = str2double(words{1});
columns = cell(1, 2);
for k = 1:2
  stream = fopen(words{1 + k});
  columns{k} = reshape(fread(stream, Inf, 'double'), [], inputs + (k == 1));
  fclose(stream);
end
X = columns{1}(:, 1:inputs);
y = columns{1}(:, end);

known = lissom_options();
pairs = reshape(words(5:end), 2, []);
of_fit = pairs(:, ~ismember(pairs(1, :), {known(strcmp({known.stage}, 'band')).name}));
of_band = pairs(:, ~ismember(pairs(1, :), {known(strcmp({known.stage}, 'fit')).name}));

began = tic();
finished = false;
while ~finished
  started = tic();
  band = lissom_band(lissom(X, y, of_fit{:}), columns{2}, of_band{:});
  fprintf('%.9f\n', toc(started));
  finished = toc(began) >= str2double(words{4});
end
