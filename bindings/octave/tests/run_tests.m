function run_tests(pattern)
% Run the .tst files beside this one in a scratch folder, and fail if any block does.
if nargin == 0
  pattern = '*';
end
folder = tempname();
mkdir(folder);
cd(folder);
warning('off', 'Octave:gnuplot-graphics');
graphics_toolkit('gnuplot');
set(0, 'DefaultFigureVisible', 'off');

failed = 0;
for file = glob(fullfile(fileparts(mfilename('fullpath')), [pattern, '.tst']))'
  [passed, total] = test(file{1}, 'quiet', stdout);
  fprintf('%s: %d of %d passed\n', file{1}, passed, total);
  failed = failed + total - passed + (total == 0);
end
close('all');
cd(tempdir());
confirm_recursive_rmdir(false);
rmdir(folder, 's');
exit(failed > 0);
end
