function assert_dual(model, v)
% alpha and b solve the dense system with weights V, and give the fit at new points.
X = model.xtrain;
K = kernel_matrix(model, X);
assert(model.status, 'trained');
assert(model.alpha / model.gam, v .* (model.ytrain - K * model.alpha - model.b), 1e-7);
assert(sum(model.alpha) / model.gam, 0, 1e-8);
Xt = X(1:20, :) + 0.05;
assert(simlssvm(model, Xt), kernel_matrix(model, Xt) * model.alpha + model.b, 1e-6);
end

function K = kernel_matrix(model, Xt)
A = permute(Xt ./ model.bandwidth, [1, 3, 2]);
B = permute(model.xtrain ./ model.bandwidth, [3, 1, 2]);
d = model.x_dim;
s = sum((A - B) .^ 2, 3);
switch model.kernel_type
  case 'gauss_kernel'
    K = (2 * pi) ^ (-d / 2) * exp(-s / 2);
  case 'RBF_kernel'
    K = exp(-s / 2);
  case 'gauss4_kernel'
    K = (2 * pi) ^ (-d / 2) * exp(-s / 2) .* (d + 2 - s) / 2;
  case 'gaussadd_kernel'
    K = sum(exp(-(A - B) .^ 2 / 2), 3) / sqrt(2 * pi);
  case 'lin_kernel'
    K = sum(A .* B, 3);
end
end
