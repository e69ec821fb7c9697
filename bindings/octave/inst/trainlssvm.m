function model = trainlssvm(model)
%TRAINLSSVM Solve the linear system of an LS-SVM model.
%   MODEL = TRAINLSSVM(MODEL) adds alpha and b, such that
%
%     [ 0  1'                    ] [ b     ]   [ 0 ]
%     [ 1  K + diag(1 / (gam v)) ] [ alpha ] = [ Y ]
%
%   and duration, in seconds; status becomes 'trained'. v is 1, or the numbers
%   in the field weights. If that field names a weight function, the fit is
%   that of robustlssvm. An empty gam or bandwidth is first tuned by REML.
%
%   See also initlssvm, tunelssvm, simlssvm, robustlssvm.
narginchk(1, 1);
started = tic();
model = lssvm_current(model);
solved = lssvm_curve(model);
[model.alpha, model.b] = ask('dual', solved, {}, solved.data, []);
model.status = 'trained';
model.duration = toc(started);
end
