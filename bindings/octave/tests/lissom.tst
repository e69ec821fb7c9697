%!shared x, y, model
%! [x, y] = simulated(150, 1);
%! model = lissom(x, y);

%!test # the command gives the same band, and each opens the other's models
%! write_text('data.csv', 'x,y\n%s', sprintf('%.17g,%.17g\n', [x, y]'));
%! run_command('fit data.csv --curve curve.csv --save command.json');
%! expected = dlmread('curve.csv', ',', 1, 0)(:, 1:5);
%! for own = {model, lissom_load('command.json')}
%!   band = lissom_band(own{1});
%!   assert([band.x, band.fit, band.se, band.lower, band.upper], expected, 1e-9);
%! end
%! lissom_save(model, 'own.json');
%! run_command('predict own.json --curve curve.csv');
%! assert(dlmread('curve.csv', ',', 1, 0)(:, 1:5), expected, 1e-9);
%! assert(lissom_residuals(lissom_load('own.json'), x, y), lissom_residuals(model));

%!test # options, slopes, rows and summaries
%! w = 1 + mod(1:150, 3);
%! own = lissom(single(x)', y, 'smoother', 'local-poly', 'degree', int8(2), 'bandwidth', 0.5, 'weights', w);
%! at = [11; 12; NaN];
%! [band, summary] = lissom_band(own, at, 'interval', 'pointwise', 'level', 0.9);
%! assert(lissom_rows(own, at) * y, band.fit, 1e-6);
%! assert([summary.degree, summary.bandwidth, summary.band.level], [2, 0.5, 0.9], 1e-12);
%! assert(trace(lissom_rows(own)), summary.df, 1e-6);
%! assert(lissom_band(own, at, 'deriv', 1).fit, (lissom_band(own, at + 1e-6).fit - band.fit) / 1e-6, 1e-3);
%! assert(lissom_residuals(own).weight, w');
%! assert(size(lissom_band(own, []).fit), [0, 1]);
%! assert(~isempty(strfind(evalc('lissom_summary(own)'), '150')));

%!test # every option of the table reaches the library
%! for option = lissom_options()'
%!   given = {strrep(option.name, '-', '_'), repmat('?', 1, 5000)};
%!   if strcmp(option.stage, 'band')
%!     fail('lissom_band(model, given{:})', ['option ''', option.name, '''']);
%!   else
%!     fail('lissom(x, y, given{:})', ['option ''', option.name, '''']);
%!   end
%! end

%!test # terms add up to the fit; more inputs are drawn as panels
%! [X, Y] = simulated(100, 3);
%! own = lissom(X, Y, 'additive', true, 'names', {'a', 'b', 'c'});
%! terms = lissom_terms(own, X);
%! assert({terms.name}, {'a', 'b', 'c'});
%! assert(sum([terms.fit], 2) + mean(Y), lissom_band(own, X).fit, 1e-6);
%! lissom_plot(own);
%! assert(numel(findobj(gcf(), 'Type', 'patch')), 3);
%! clf();
%! lissom_plot(lissom(X(:, 1:2), Y), 'style', 'contour');

%!test # groups are fitted apart, and the command's open
%! site = repmat({'north'; 'south'}, 75, 1);
%! own = lissom(x, y, 'by', site);
%! band = lissom_band(own, [11; 11], 'by', {'south', 'north'});
%! assert(band.group, {'south'; 'north'});
%! assert(band.upper(1), lissom_band(lissom(x(2:2:end), y(2:2:end)), 11).upper, 1e-9);
%! assert(lissom_residuals(own).group, site);
%! cells = [site, num2cell([x, y])]';
%! write_text('sites.csv', 'site,x,y\n%s', sprintf('%s,%.17g,%.17g\n', cells{:}));
%! run_command('fit sites.csv --by site --save sites.json');
%! assert(lissom_band(lissom_load('sites.json')), lissom_band(own), 1e-9);
%! clf();
%! lissom_plot(own);
%! assert(numel(findobj(gca(), 'Type', 'patch')), 2);
%!warning <1 of 2 groups> lissom(x, y, 'by', (1:150) > 1);

%!test # datenums are the command's dates
%! days = datenum(2024, 1, 1) + (0:149)';
%! cells = [cellstr(datestr(days, 29)), num2cell(y)]';
%! write_text('days.csv', 'day,y\n%s', sprintf('%s,%.17g\n', cells{:}));
%! run_command('fit days.csv --bandwidth 20 --save days.json');
%! band = lissom_band(lissom(days, y, 'time', 'civil', 'bandwidth', 20), days);
%! assert(band.x, days);
%! assert(lissom_band(lissom_load('days.json'), days), band, 1e-9);
%! lissom_plot(lissom_load('days.json'), 'deriv', 1);

%!test # a function is a smoother
%! window = @(X, w, at, h) w' .* exp(-((at - X') / h) .^ 2 / 2);
%! smoother = @(varargin) window(varargin{:}) ./ sum(window(varargin{:}), 2);
%! own = lissom(x, y, 'smoother', smoother, 'bandwidth', 0.3);
%! expected = lissom_band(lissom(x, y, 'smoother', 'nadaraya-watson', 'bandwidth', 0.3)).fit;
%! lissom_save(own, 'own.json');
%! assert(lissom_band(lissom_load('own.json', smoother)).fit, expected, 1e-6);
%! fail('lissom_load(''own.json'')', 'plug-in');

%!test # a terminal shows a bar that Ctrl-C erases, and try does not catch the interrupt
%! write_text('slow.m', '%s\n', 'X = rand(3000, 4); try', ...
%!            'lissom(X, rand(3000, 1), ''tune'', ''cv'', ''search'', ''csa''); end', 'exit(0)');
%! checker = fullfile(fileparts(which('run_tests')), '..', '..', '..', 'tests', 'terminal.py');
%! [status, ~] = system(sprintf('python3 "%s" octave-cli -qfH -p "%s" slow.m', checker, ...
%!                              fileparts(which('lissom'))));
%! assert(status, 0);

%!test # Ctrl-C stops a fit, and the next one works
%! write_text('stop.m', '%s\n', 'x = (1:50)''; unwind_protect', ...
%!            'lissom(x, sin(x), ''smoother'', @(X, w, at, h) kill(getpid(), 2) + at * w'');', ...
%!            'disp(''not stopped''); unwind_protect_cleanup', ...
%!            'disp(lissom_summary(lissom(x, sin(x))).rows); end_unwind_protect');
%! [~, output] = system(sprintf('octave-cli -qfH -p "%s" stop.m 2>/dev/null', fileparts(which('lissom'))));
%! assert(strtrim(output), '50');

%!test # the command finds the groups' column by its name; one label serves every point
%! own = lissom(x, y, 'names', 'x', 'by', 1 + mod(1:150, 2), 'by_name', 'site');
%! band = lissom_band(own, [11; 12], 'by', 2);
%! assert(band.group, {'2'; '2'});
%! lissom_save(own, 'own.json');
%! write_text('at.csv', '%s\n', 'x,site', '11,2', '12,2');
%! run_command('predict own.json --at at.csv --curve curve.csv');
%! assert(dlmread('curve.csv', ',', 1, 0)(:, 3), band.fit, 1e-9);

%!test # a failed save is an error, and changes nothing
%! own = lissom(x, y);
%! fail('lissom_save(own, ''/dev/full'')', 'No space');
%! write_text('old.json', '%s', 'kept');
%! write_text('limited.m', '%s\n', 'model = lissom(1:90, sin(1:90));', ...
%!            'try, lissom_save(model, ''old.json''); catch, exit(3); end');
%! [status, ~] = system(sprintf('trap "" XFSZ; ulimit -f 1; octave-cli -qfH -p "%s" limited.m 2>&1', ...
%!                              fileparts(which('lissom'))));
%! assert({status, fileread('old.json'), numel(glob('.lissom-*'))}, {3, 'kept', 0});

%!error <needs 'by'> lissom(x, y, 'by_name', 'site')
%!error <'by' has 3 labels for 150 rows> lissom(x, y, 'by', 1:3)
%!error <'time' must be one of> lissom(x, y, 'time', 7)
%!error <row 2, column 'y'> lissom(x, [1; Inf; y(3:end)])
%!error id=lissom:data lissom(1, 1)
%!error <no rows> lissom([], [])
%!error <no option 'span'> lissom(x, y, 'span', 1)
%!error <'level' is an option of the band> lissom(x, y, 'level', 0.9)
%!error <'gamma' is an option of the fit> lissom_band(model, 'gamma', 1)
%!error <takes text, numbers or a logical> lissom(x, y, 'gamma', {1})
%!error <'weights' does not match> lissom(x, y, 'weights', 1:3)
%!error <real matrix> lissom(x + 1i, y)
%!error <2 columns> lissom_band(model, ones(3, 2))
%!error id=lissom:model lissom_band(setfield(model, 'saved', model.saved(1:end - 9)))
%!error <plug-in 'function': str2func> lissom(x, y, 'smoother', @(varargin) str2func(3))
%!error <a row for each row of newX> lissom(x, y, 'smoother', @(varargin) 1)
%!error id=lissom:file lissom_load('absent.json')
