function chosen = thinned(count)
% As many rows as a plot can show, at even steps.
chosen = round(linspace(1, count, min(count, 20000)));
chosen = chosen(chosen > 0);
end
