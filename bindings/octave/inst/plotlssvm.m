function model = plotlssvm(model, style)
%PLOTLSSVM Draw an LS-SVM model of one or two inputs.
%   MODEL = PLOTLSSVM(MODEL) trains the model if it needs to be, and draws the
%   data with the curve or surface, under the kernel and its parameters.
%   PLOTLSSVM(MODEL, 'contour') draws a surface as contours.
%
%   See also plotlssvmadd, cilssvm, lissom_plot.
narginchk(1, 2);
if nargin < 2, style = 'surface'; end
as_contour = pick(style, {'surface', 'contour'}, 'style') == 2;
model = trainlssvm(model);
if model.x_dim > 2 || (as_contour && model.x_dim == 1)
  error('lissom:usage', ['plotlssvm draws one or two inputs, and contours of two; ', ...
                         'for more, see plotlssvmadd and lissom_plot']);
end
band = lissom_band(lssvm_curve(model), 'interval', 'none');
draw_toolbox_fit(band, model.xtrain, model.ytrain, as_contour);
title(sprintf('%s, gam = %.4g, h = %s', model.kernel_type, model.gam, ...
              mat2str(model.bandwidth, 4)), 'Interpreter', 'none');
end
