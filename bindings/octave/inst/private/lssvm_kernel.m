function options = lssvm_kernel(name)
% The library's options for a kernel of StatLSSVM.
kernels = {'gauss_kernel',    {'kernel', 'gauss'}
           'RBF_kernel',      {'kernel', 'rbf'}
           'gauss4_kernel',   {'kernel', 'gauss4'}
           'gaussadd_kernel', {'kernel', 'gauss', 'additive', true}
           'lin_kernel',      {'kernel', 'linear'}};
options = kernels{pick(name, kernels(:, 1), 'kernel'), 2};
end
