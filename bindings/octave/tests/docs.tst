%!function run_page(page)
%! blocks = regexp(fileread(page), '```matlab\n(.*?)```', 'tokens');
%! assert(~isempty(blocks));
%! for block = blocks
%!   evalc(block{1}{1});
%! end
%!endfunction

%!test # the examples run
%! root = fullfile(fileparts(which('run_tests')), '..', '..', '..');
%! [x, y] = simulated(100, 1);
%! write_text('data.csv', 'x,y\n%s', sprintf('%g,%g\n', [x, y]'));
%! for page = {'README.md', 'docs/octave.md'}
%!   run_page(fullfile(root, page{1}));
%! end

%!test # every function has help, and keeps to the syntax that MATLAB shares
%! folder = fileparts(which('lissom'));
%! for file = glob(fullfile(folder, '*.m'))'
%!   [~, name] = fileparts(file{1});
%!   assert(strncmp(strtrim(get_help_text(name)), upper(name), numel(name)), name);
%! end
%! for file = glob(fullfile(folder, {'*.m', 'private/*.m'}))'
%!   code = regexprep(fileread(file{1}), {'(?<![\w)}\]])''([^''\n]|'''')*''', '%[^\n]*'}, '');
%!   own = regexp(code, '[#"!]|[-+*/]=|\+\+|\)[({]|\<(end(if|for|while|function)|printf|until)\>', 'match');
%!   assert(isempty(own), '%s has %s', file{1}, strjoin(own));
%! end
