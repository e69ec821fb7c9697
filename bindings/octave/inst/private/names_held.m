function names = names_held(model, names)
names = names(isfield(model, names));
end
