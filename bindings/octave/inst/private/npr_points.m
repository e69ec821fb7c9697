function X = npr_points(model, X)
% From the user's units to those of the fit.
X = (as_points(X, model.x_dim) - model.scaling.x_origin) ./ model.scaling.x_unit;
end
