function Y = npr_response(model, Y)
% From the units of the fit to the user's.
Y = Y * model.scaling.y_unit + model.scaling.y_origin;
end
