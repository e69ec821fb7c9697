function addin = find_addin(type, by_initials)
% The add-in called TYPE or, BY_INITIALS, the only one with its first two letters; [] if none.
on_path = regexp(path(), ['[^', pathsep(), ']*[/\\]addins(?=', pathsep(), '|$)'], 'match');
own = fileparts(fileparts(mfilename('fullpath')));
names = {};
places = {};
for folder = [{[pwd(), filesep(), 'addins']}, on_path, {[own, filesep(), 'addins']}]
  if isfolder(folder{1})
    files = dir(folder{1});
    names = [names, regexp(sprintf('%s/', files.name), '(?<=^|/)\w+(?=\.m/)', 'match')];
    places(end + 1:numel(names)) = folder;
  end
end
found = find(strcmpi(type, names), 1);
if isempty(found) && by_initials
  found = find(strncmpi(type, names, 2));
  if numel(unique(names(found))) > 1
    error('lissom:usage', '''%s'' could be any of the add-ins %s', type, ...
          strjoin(unique(names(found)), ', '));
  end
end
addin = [];
if ~isempty(found)
  if ~any(strcmp(places{found(1)}, on_path))
    addpath(places{found(1)});
  end
  addin = str2func(names{found(1)});
end
end
