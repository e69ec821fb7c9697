function model = plotlssvmadd(model)
%PLOTLSSVMADD Draw each function of an additive LS-SVM model.
%   MODEL = PLOTLSSVMADD(MODEL) trains a model of 'gaussadd_kernel' if it needs
%   to be. Each panel shows the fit along one input with the others at their
%   means, twice the term's standard error, and the partial residuals.
%
%   See also initlssvm, plotlssvm, lissom_terms.
narginchk(1, 1);
model = trainlssvm(model);
if ~model.lissom.additive
  error('lissom:usage', 'plotlssvmadd needs the kernel ''gaussadd_kernel''');
end
draw_panels(model.lissom, {'interval', 'pointwise', 'bias', 'none'}, palette(3), 2);
end
