function labels = group_labels(model, number)
% The labels of the library's group numbers; '' for a row in no group.
choices = [model.labels; {''}];
number(isnan(number)) = numel(model.labels);
labels = choices(number + 1);
end
