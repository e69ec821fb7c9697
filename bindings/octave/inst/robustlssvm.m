function model = robustlssvm(model)
%ROBUSTLSSVM Train an LS-SVM model by iterative reweighting.
%   MODEL = ROBUSTLSSVM(MODEL) uses the weight function that MODEL.weights
%   names, as tunelssvm leaves it. With r a residual in robust scales:
%
%     'whuber'     min(1, delta / |r|)
%     'whampel'    1 up to |r| = 2.5, falling to 0 at 3
%     'wlogistic'  tanh(r) / r
%     'wmyriad'    delta^2 / (delta^2 + r^2), the default
%
%   It adds alpha, b and duration as trainlssvm does, the final weights v as
%   robust_weights, and delta, which is tuned unless the model has that field.
%
%   Example:
%     model = initlssvm(X, Y, [], [], 'gauss_kernel');
%     model = tunelssvm(model, 'rcrossval', {10, 'mae'}, 'wmyriad');
%     model = robustlssvm(model);
%
%   See also tunelssvm, trainlssvm.
narginchk(1, 1);
model = trainlssvm(lssvm_robust(lssvm_checked(model)));
end
