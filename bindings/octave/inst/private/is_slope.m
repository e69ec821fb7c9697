function yes = is_slope(summary)
if isfield(summary, 'groups')
  yes = any(cellfun(@is_slope, as_cell(summary.groups)));
else
  yes = isfield(summary, 'deriv');
end
end
