function [in_band, in_data] = group_members(model, band)
% The group of each row of a band and of the data, from 1; all are in one if there are none.
in_band = ones(size(band.fit));
in_data = [];
if ~isempty(model.data)
  in_data = ones(size(model.data.y));
end
if ~isempty(model.labels)
  [~, in_band] = ismember(band.group, model.labels);
  if ~isempty(model.data)
    in_data = model.data.groups + 1;
  end
end
end
