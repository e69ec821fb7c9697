% Usage: octave-cli time_call.m TASK INPUTS GROUPS DATA AT BUDGET [OPTION VALUE]...
%
% As time_call.c, through the Octave package: installed, or on the path.
if isempty(which('lissom_band'))
  pkg('load', 'lissom');
end
words = argv()';
task = words{1};
inputs = str2double(words{2});
groups = str2double(words{3});
columns = cell(1, 2);
for k = 1:2
  stream = fopen(words{3 + k});
  columns{k} = reshape(fread(stream, Inf, 'double'), [], inputs + (k == 1));
  fclose(stream);
end
X = columns{1}(:, 1:inputs);
y = columns{1}(:, end);

known = lissom_options();
pairs = reshape(words(7:end), 2, []);
of_fit = pairs(:, ~ismember(pairs(1, :), {known(strcmp({known.stage}, 'band')).name}));
of_band = pairs(:, ~ismember(pairs(1, :), {known(strcmp({known.stage}, 'fit')).name}));
of_fit = of_fit(:)';
if groups > 0
  of_fit = [of_fit, {'by', mod((0:numel(y) - 1)', groups)}];
end
fitted = lissom(X, y, of_fit{:});
saved = tempname();

began = tic();
finished = false;
while ~finished
  started = tic();
  model = fitted;
  if strcmp(task, 'fit')
    model = lissom(X, y, of_fit{:});
  elseif strcmp(task, 'reload')
    lissom_save(fitted, saved);
    model = lissom_load(saved);
    delete(saved);
  end
  band = lissom_band(model, columns{2}, of_band{:});
  fprintf('%.9f\n', toc(started));
  finished = toc(began) >= str2double(words{6});
end
