function place = pick(word, choices, what)
% Where WORD is among CHOICES, in any letter case.
place = [];
if ischar(word)
  place = find(strcmpi(word, choices), 1);
end
if isempty(place)
  error('lissom:usage', 'the %s must be one of: %s', what, strjoin(choices(:)', ', '));
end
end
