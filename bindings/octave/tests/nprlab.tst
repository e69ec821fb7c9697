%!shared x, y, truth, at
%! [x, y, truth] = simulated(100, 1);
%! at = [11; 14.5; 12.25];

%!test # h is that of exp(-u^2), in the data's units or in standard ones
%! W = exp(-((at - x') / 0.4) .^ 2);
%! [fit, L, h] = simnpr(initnpr(x, y, 'nadaraya watson', 'original', 0.4), at);
%! assert({fit, L, h}, {W * y ./ sum(W, 2), W ./ sum(W, 2), 0.4}, 1e-6);
%! assert(simnpr(initnpr(x, y, 'na', 'preprocess', 0.4 / std(x)), at), fit, 1e-6);
%! assert(simnpr(initnpr(x, y, 'na', 'original', 0.4 / sqrt(2), 'gauss'), at), fit, 1e-6);

%!test # local polynomials and Priestley-Chao follow their definitions
%! u = x - at(1);
%! root = exp(-(u / 0.6) .^ 2 / 2);
%! beta = (root .* u .^ (0:2)) \ (root .* y);
%! assert(simnpr(initnpr(x, y, 'local polynomial', 'original', 0.6, 'rbf', 2), at(1)), beta(1), 1e-6);
%! [sorted, order] = sort(x);
%! row = diff(sorted) .* exp(-((sorted(2:end) - at(1)) / 0.6) .^ 2) / (0.6 * sqrt(pi));
%! assert(simnpr(initnpr(x, y, 'priestley-chao', 'original', 0.6), at(1)), row' * y(order(2:end)), 1e-6);

%!test # sig2 is the bandwidth squared
%! expected = simlssvm(initlssvm(x, y, 20, 0.7, 'RBF_kernel'), at);
%! assert(simnpr(initnpr(x, y, 'ls-svm', 'original', {20, 0.49}), at), expected, 1e-6);
%! assert(simnpr(initnpr(x, y, 'ls', [], {20, 0.49 / var(x)}), at), expected, 1e-6);

%!test # a tuned h gives the same fit again, and edits are followed
%! for type = {'na', 'pr', 'lo', 'ls'}
%!   model = initnpr(x, y, type{1});
%!   assert(simnpr(model, at), simnpr(initnpr(x, y, type{1}, [], model.h), at), 1e-6);
%!   expected = simnpr(model, at);
%!   model.ytrain = 2 * y + 1;
%!   assert(simnpr(model, at), 2 * expected + 1, 1e-6);
%! end

%!test # critical values of the tube formula
%! steps = linspace(0, 1, 100)';
%! model = initnpr(steps, y, 'na', 'original', 0.05);
%! [plain, c] = cinpr(model, 0.05, 'nobiascorr');
%! assert(c, 3.2076, 0.005);
%! [fit, L] = simnpr(model, steps);
%! variance = sumsq(y - fit) / sumsq((eye(100) - L)(:));
%! assert(plain, fit + [-c, c] .* sqrt(variance * sumsq(L, 2)), 1e-5);
%! [wide, same] = cinpr(model);
%! assert(same, c, 1e-6);
%! assert(all(wide(:, 1) < plain(:, 1) & plain(:, 2) < wide(:, 2)));
%! [A, B] = meshgrid(linspace(0, 1, 15));
%! [~, c] = cinpr(initnpr([A(:), B(:)], randn(225, 1), 'na', 'original', 0.15), 0.05, 'nobiascorr', 3);
%! assert(c, 3.5405, 0.01);

%!test # prediction intervals hold most rows
%! limits = prednpr(initnpr(x, y, 'lo'), x, 0.1);
%! assert(mean(limits(:, 1) < y & y < limits(:, 2)), 0.92, 0.07);

%!test # an add-in gets tuning, bands and plots, with tied rows too, and can be saved
%! mkdir('addins');
%! write_text('addins/bell.m', '%s\n', 'function [newY, L, h] = bell(X, Y, newX, h, varargin)', ...
%!            'L = exp(-sumsq(permute(newX, [1, 3, 2]) - permute(X, [3, 1, 2]), 3) / h ^ 2);', ...
%!            'L = L ./ sum(L, 2);', 'newY = L * Y;', 'end');
%! tied = round(10 * x) / 10;
%! model = initnpr(tied, y, 'be', 'original');
%! assert(model.h, initnpr(tied, y, 'na', 'original').h, -0.05);
%! save('-v7', 'model.mat', 'model');
%! model = load('model.mat').model;
%! [fit, L] = simnpr(model, at);
%! assert({fit, L}, nthargout(1:2, @bell, tied, y, at, model.h), 1e-9);
%! assert(cinpr(model), cinpr(initnpr(tied, y, 'na', 'original', model.h)), 1e-3);
%! plotnpr(model, cinpr(model));
%! [X, Y] = simulated(60, 2);
%! model = initnpr(X .* [1, 2], Y, 'bell', 'original');
%! assert(simnpr(model, [12, 24]), bell(model.xtrain, Y, [12, 24], model.h), 1e-9);
%! plotnpr(model, cinpr(model), Y);
%! rmpath(fullfile(pwd(), 'addins'));

%!test # data are blue, the fit red and the truth green
%! clf();
%! model = initnpr(x, y, 'na');
%! plotnpr(model, cinpr(model, 0.05), truth);
%! drawn = @(colour) get(findobj(gca(), 'Type', 'line', 'Color', colour));
%! assert(drawn([0, 0, 1]).ydata(:), y);
%! assert(drawn([1, 0, 0]).ydata(:), simnpr(model, drawn([1, 0, 0]).xdata), 1e-9);
%! assert(sort(drawn([0, 1, 0]).ydata(:)), sort(truth));

%!error <no smoother 'zebra'> initnpr(x, y, 'zebra')
%!error <h must be {gam, sig2}> initnpr(x, y, 'ls', 'original', 1)
%!error <option 'degree'> initnpr(x, y, 'na', 'original', 1, 'rbf', 2)
%!error <1, 2 or 3> cinpr(initnpr(x, y, 'na'), 0.05, 'biascorr', 4)
