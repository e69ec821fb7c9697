function [Yt, L, h] = simnpr(model, Xt)
%SIMNPR Evaluate a model of initnpr.
%   YT = SIMNPR(MODEL, XT) is the fit at each row of XT, and NaN where the data
%   do not support one. [YT, L, H] = SIMNPR(MODEL, XT) also gives the smoother
%   matrix, with a row for each row of XT, and the model's h.
%
%   See also initnpr, cinpr, prednpr.
narginchk(2, 2);
[model, fit] = npr_current(model);
Xt = npr_points(model, Xt);
band = lissom_band(fit, Xt, 'interval', 'none');
Yt = npr_response(model, band.fit);
if nargout > 1
  L = lissom_rows(fit, Xt);
end
h = model.h;
end
