function Yt = simlssvm(model, Xt)
%SIMLSSVM Evaluate an LS-SVM model.
%   YT = SIMLSSVM(MODEL, XT) is the fit at each row of XT. The model is
%   trained first if it needs to be.
%
%   See also trainlssvm, cilssvm, predlssvm.
narginchk(2, 2);
band = lissom_band(lssvm_curve(lssvm_current(model)), numbers(Xt, 'Xt'), 'interval', 'none');
Yt = band.fit;
end
