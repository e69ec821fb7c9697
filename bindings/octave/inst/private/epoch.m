function day = epoch(kind)
% The datenum from which the library counts seconds: 1970-01-01, or midnight for a time of day.
day = 719529 * (kind ~= 3);
end
