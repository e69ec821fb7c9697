function [band, summary] = lissom_band(model, varargin)
%LISSOM_BAND The curve of a model, with its band.
%   BAND = LISSOM_BAND(MODEL) evaluates on a grid over the data, and
%   BAND = LISSOM_BAND(MODEL, XT) at the rows of XT. BAND has the columns x,
%   fit, se, lower and upper, flags such as outside and, if the model is
%   grouped, each row's label in group.
%
%   LISSOM_BAND(..., NAME, VALUE, ...) takes the options of the band that
%   lissom_options lists, such as 'interval', 'level' and 'deriv'. With 'by',
%   each row of XT is evaluated in its own group rather than in all; one
%   label serves every row.
%
%   [BAND, SUMMARY] = LISSOM_BAND(...) also describes the model and this band.
%
%   See also lissom, lissom_terms, lissom_summary.
[at, options] = read_points(model, varargin);
if nargout > 1
  [columns, names, json] = ask('curve', model, options, [], at);
  summary = jsondecode(json);
else
  [columns, names] = ask('curve', model, options, [], at);
end
first = 1 + ~isempty(model.labels);
last = first + numel(model.names) - 1;
columns{last} = [columns{first:last}];
names{last} = 'x';
kept = last:numel(names);
band = cell2struct(columns(kept), names(kept), 2);
if any(model.times)
  band.x = to_days(band.x, model.times);
end
if first > 1
  band.group = group_labels(model, columns{1});
end
end
