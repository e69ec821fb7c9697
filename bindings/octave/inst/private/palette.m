function colour = palette(number)
% Colours that stay apart for most colour-blind readers.
colours = [0, 114, 178; 213, 94, 0; 0, 158, 115; 204, 121, 167; 230, 159, 0; 86, 180, 233] / 255;
colour = colours(mod(number - 1, size(colours, 1)) + 1, :);
end
