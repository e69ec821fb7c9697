function [model, cost] = tunelssvm(model, criterion, args, weights)
%TUNELSSVM Choose gam and the bandwidth of an LS-SVM model.
%   MODEL = TUNELSSVM(MODEL, CRITERION, ARGS) minimises one of
%
%     'crossval'      {folds, loss}  v-fold cross-validation, the default
%     'leaveoneout'   {loss}         leave-one-out cross-validation
%     'gcrossval'     {loss}         generalised cross-validation
%     'crossval2lp1'  {loss}         leave-(2l+1)-out, for correlated errors
%     'rcrossval'     {folds, loss}  robust v-fold cross-validation
%
%   ARGS may be left out: there are 10 folds, and the loss is 'mse'. It may
%   also be 'mae' or 'huber'; 'rcrossval' takes those two, 'mae' by default.
%   Both parameters are tuned, whatever values they had.
%
%   TUNELSSVM(MODEL, CRITERION, ARGS, WEIGHTS) makes the model robust, with
%   'whuber', 'whampel', 'wlogistic' or 'wmyriad' (the default of 'rcrossval').
%
%   [MODEL, COST] = TUNELSSVM(...) also gives the criterion's value.
%
%   See also initlssvm, trainlssvm, robustlssvm.
narginchk(1, 4);
if nargin < 2, criterion = 'crossval'; end
if nargin < 3, args = {}; end
criteria = {'crossval',     'cv',        {'folds', 'loss'}
            'leaveoneout',  'loo',       {'loss'}
            'gcrossval',    'gcv',       {'loss'}
            'crossval2lp1', 'block-cv',  {'loss'}
            'rcrossval',    'robust-cv', {'folds', 'loss'}};
chosen = criteria(pick(criterion, criteria(:, 1), 'criterion'), :);
names = chosen{3};
if ~(iscell(args) || isempty(args)) || numel(args) > numel(names)
  error('lissom:usage', '''%s'' takes the cell {%s}', criterion, strjoin(names, ', '));
end
options = {'tune', chosen{2}};
for k = 1:numel(args)
  if ~isempty(args{k})
    options = [options, names(k), args(k)];
  end
end

model = lssvm_checked(model);
if nargin == 4 && ~isempty(weights)
  model.weights = weights;
elseif strcmp(chosen{2}, 'robust-cv')
  model = lssvm_robust(model);
elseif ischar(model.weights)
  model.weights = [];
end
model.gam = [];
model.bandwidth = [];
model = rmfield(model, names_held(model, {'delta'}));
[model, summary] = lssvm_fit(model, options);
cost = summary.criterion.value;
end
