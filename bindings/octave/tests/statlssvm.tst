%!shared x, y, truth
%! [x, y, truth] = simulated(120, 1);

%!test # each step adds its fields
%! model = initlssvm(x, y, [], [], 'gauss_kernel');
%! assert(fieldnames(model)', {'x_dim', 'y_dim', 'nb_data', 'xtrain', 'ytrain', 'gam', ...
%!                             'kernel_type', 'bandwidth', 'status', 'weights'});
%! model = tunelssvm(model, 'crossval');
%! assert(model.status, 'changed');
%! assert(model.gam > 0 && model.bandwidth > 0 && ~isfield(model, 'alpha'));
%! model = trainlssvm(model);
%! assert(model.duration > 0);
%! assert_dual(model, 1);

%!test # every kernel solves the system, with and without weights
%! for inputs = 1:2
%!   [X, Y] = simulated(80, inputs);
%!   for kernel = strcat({'gauss', 'RBF', 'gauss4', 'gaussadd', 'lin'}, '_kernel')
%!     model = initlssvm(X, Y, 30, 0.8 * (1:inputs), kernel{1});
%!     assert_dual(trainlssvm(model), 1);
%!     model.weights = [0; 3 * rand(79, 1)];
%!     assert_dual(trainlssvm(model), model.weights);
%!   end
%! end
%! assert_dual(trainlssvm(initlssvm(x, y, 1e6, 1, 'gauss_kernel')), 1);
%! assert(trainlssvm(initlssvm(x, y, 2, [], 'lin_kernel')).bandwidth, 1, 1e-12);
%! assert_dual(trainlssvm(tunelssvm(initlssvm(X, Y, [], [], 'lin_kernel'), 'gcrossval')), 1);

%!test # robust fits solve the weighted system, and resist outliers
%! wild = y;
%! wild(1:8:end) = wild(1:8:end) + 20;
%! for weights = {'whuber', 'whampel', 'wlogistic', 'wmyriad'}
%!   model = initlssvm(x, wild, [], [], 'gauss_kernel');
%!   model = robustlssvm(tunelssvm(model, 'rcrossval', {10, 'mae'}, weights{1}));
%!   assert(model.weights, weights{1});
%!   assert(max(model.robust_weights(1:8:end)) < 0.05);
%!   assert_dual(model, model.robust_weights);
%!   assert(mean(abs(simlssvm(model, x) - truth)) < 0.15);
%! end
%! assert(mean(diff(cilssvm(model), 1, 2)) < 1);
%! assert(tunelssvm(model, 'leaveoneout').weights, []);

%!test # the cost of leave-one-out is that of refitting
%! [model, cost] = tunelssvm(initlssvm(x, y, [], [], 'RBF_kernel'), 'leaveoneout', {'mae'});
%! A = [0, ones(1, 120); ones(120, 1), exp(-((x - x') / model.bandwidth) .^ 2 / 2) + eye(120) / model.gam];
%! errors = (A \ [0; y]) ./ diag(inv(A));
%! assert(cost, mean(abs(errors(2:end))), 1e-6);

%!test # a tuned model is tuned again, whatever it held
%! model = initlssvm(x, y, [], [], 'gauss_kernel');
%! again = tunelssvm(trainlssvm(tunelssvm(model, 'crossval2lp1', {'mse'})), 'gcrossval');
%! assert(again, tunelssvm(model, 'gcrossval'));

%!test # an edited field is followed
%! trained = trainlssvm(initlssvm(x, y, 10, 1, 'gauss_kernel'));
%! for change = {'gam', 0.1; 'bandwidth', 3; 'ytrain', -y; 'xtrain', flipud(x); 'kernel_type', 'RBF_kernel'}'
%!   model = setfield(trained, change{:});
%!   fresh = initlssvm(model.xtrain, model.ytrain, model.gam, model.bandwidth, model.kernel_type);
%!   assert(simlssvm(model, x), simlssvm(fresh, x));
%!   assert_dual(trainlssvm(model), 1);
%! end

%!test # a model survives save and load
%! model = robustlssvm(initlssvm(x, y, 10, 1, 'gauss_kernel'));
%! expected = cilssvm(model);
%! for format = {'-text', '-v7'}
%!   save(format{1}, 'model.mat', 'model');
%!   for displacing = 1:4
%!     lissom(x, y + displacing);
%!   end
%!   assert(cilssvm(load('model.mat').model), expected);
%! end

%!test # intervals nest, in the order of the rows
%! model = tunelssvm(initlssvm(x, y, [], [], 'gauss_kernel'), 'crossval', {5});
%! limits = cat(3, cilssvm(model, 0.2, 'pointwise'), cilssvm(model, 0.05, 'pointwise'), ...
%!              cilssvm(model), predlssvm(model, x, 0.05));
%! assert(all(diff(limits(:, 1, :), 1, 3)(:) <= 0) && all(diff(limits(:, 2, :), 1, 3)(:) >= 0));
%! assert(mean(limits(:, 1, 3) < truth & truth < limits(:, 2, 3)) > 0.95);

%!test # plots: a curve that can be added to, a surface, contours, and additive panels
%! clf();
%! model = plotlssvm(initlssvm(x, y, 10, 1, 'gauss_kernel'));
%! assert(model.status, 'trained');
%! assert(~ishold());
%! curve = findobj(gca(), 'Color', [1, 0, 0]);
%! assert(get(curve, 'YData')(:), simlssvm(model, get(curve, 'XData')), 1e-9);
%! [X, Y] = simulated(80, 2);
%! model = plotlssvm(tunelssvm(initlssvm(X, Y, [], [], 'gauss_kernel'), 'leaveoneout'));
%! assert(model.bandwidth(1) / model.bandwidth(2), std(X(:, 1)) / std(X(:, 2)), 1e-9);
%! surface = get(findobj(gca(), 'Type', 'surface'));
%! assert(surface.zdata(2, 9), simlssvm(model, [surface.xdata(9), surface.ydata(2)]), 1e-9);
%! plotlssvm(model, 'contour');
%! assert(isempty(findobj(gca(), 'Type', 'surface')));
%! model = initlssvm(X, Y, [], [], 'gaussadd_kernel', 'multiple');
%! model = plotlssvmadd(tunelssvm(model, 'crossval', {10, 'mae'}));
%! curve = get(findobj(gca(), 'Type', 'line', 'LineWidth', 2));
%! % A gam of 3e7 magnifies the last bit of the mean to nearly 1e-8.
%! assert(curve.ydata(3), simlssvm(model, [mean(X(:, 1)), curve.xdata(3)]), 1e-6);
%! assert(size(cilssvm(model)), [80, 2]);

%!error <kernel must be one of> initlssvm(x, y, [], [], 'poly_kernel')
%!error <X has 120 rows, but Y has 119> initlssvm(x, y(2:end), [], [], 'gauss_kernel')
%!error <takes the cell {loss}> tunelssvm(initlssvm(x, y), 'leaveoneout', {10, 'mse'})
%!error <option 'gamma'> trainlssvm(initlssvm(x, y, -1, 1))
%!error <between 0 and 1> cilssvm(initlssvm(x, y, 1, 1), 95)
%!error <initlssvm made> simlssvm(3, x)
