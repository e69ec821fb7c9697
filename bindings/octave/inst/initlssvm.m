function model = initlssvm(X, Y, gam, bandwidth, kernel, bandwidths)
%INITLSSVM Make an LS-SVM model, not yet tuned or trained.
%   MODEL = INITLSSVM(X, Y, GAM, BANDWIDTH, KERNEL) holds the n-by-d inputs X
%   and the n responses Y. GAM is the regularisation and BANDWIDTH is h, in
%   the units of X: one value, or one for each input. [] means tune later.
%
%   With u = (x - x') / h, KERNEL is one of
%     'gauss_kernel'     (2 pi)^(-d/2) exp(-u'u / 2), the default
%     'RBF_kernel'       exp(-u'u / 2)
%     'gauss4_kernel'    the Gaussian times (d + 2 - u'u) / 2
%     'gaussadd_kernel'  the sum of one Gaussian for each input
%     'lin_kernel'       (x / h)'(x' / h); h is 1 if only GAM is given
%
%   INITLSSVM(..., 'multiple') tunes a bandwidth for each input. 'single', the
%   default, tunes one multiple of each input's standard deviation.
%
%   MODEL is a struct with the fields x_dim, y_dim, nb_data, xtrain, ytrain,
%   gam, kernel_type, bandwidth, status and weights. If you change one, the
%   next call trains again. weights is [], n precision weights, or the name of
%   a weight function of robustlssvm.
%
%   See also tunelssvm, trainlssvm, simlssvm, cilssvm, plotlssvm.
narginchk(2, 6);
if nargin < 3, gam = []; end
if nargin < 4, bandwidth = []; end
if nargin < 5, kernel = 'gauss_kernel'; end
if nargin < 6, bandwidths = 'single'; end
[X, Y] = as_rows(X, Y);
lssvm_kernel(kernel);
pick(bandwidths, {'single', 'multiple'}, 'choice of bandwidths');
model = struct('x_dim', size(X, 2), 'y_dim', 1, 'nb_data', numel(Y), 'xtrain', X, 'ytrain', Y, ...
               'gam', numbers(gam, 'gam'), 'kernel_type', kernel, ...
               'bandwidth', numbers(bandwidth, 'bandwidth'), 'status', 'changed', 'weights', []);
if nargin == 6
  model.bandwidths = lower(bandwidths);
end
end
