function name_axis(which, name, time)
% Label an axis. Dates are long, so at most four of their ticks stay.
feval([which, 'label'], name, 'Interpreter', 'none');
if time ~= 0
  datetick(which, 'keeplimits');
  ticks = get(gca(), [which, 'tick']);
  limits = get(gca(), [which, 'lim']);
  labels = cellstr(get(gca(), [which, 'ticklabel']));
  kept = find(ticks >= limits(1) & ticks <= limits(2));
  kept = kept(1:ceil(numel(kept) / 4):end);
  set(gca(), [which, 'tick'], ticks(kept), [which, 'ticklabel'], labels(kept));
end
end
