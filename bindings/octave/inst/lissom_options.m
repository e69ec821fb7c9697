function options = lissom_options()
%LISSOM_OPTIONS List the options of lissom and lissom_band.
%   LISSOM_OPTIONS prints them. OPTIONS = LISSOM_OPTIONS gives a struct array
%   with name, argument, stage ('fit', 'band' or 'both') and help.
%
%   A value is text, numbers, or true or false. In a name, _ may stand for -.
%
%   See also lissom, lissom_band.
facts = lissom_mex('options', [], [], {}, [], []);
if nargout > 0
  options = cell2struct(facts, {'name', 'argument', 'stage', 'help'}, 1);
  return
end
for k = 1:size(facts, 2)
  fprintf('%s  %s  (%s)\n%s', facts{1:3, k}, ...
          regexprep(facts{4, k}, '(.{1,74})( |$)', '    $1\n'));
end
end
