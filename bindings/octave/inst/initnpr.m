function model = initnpr(X, Y, type, preprocess, h, kernel, degree)
%INITNPR Tune and train a linear smoother.
%   MODEL = INITNPR(X, Y, TYPE) fits the n responses Y to the n-by-d inputs X.
%   The first two letters of TYPE choose the smoother: 'nadaraya watson',
%   'priestley-chao', 'local polynomial', 'ls-svm', or an add-in.
%
%   MODEL = INITNPR(X, Y, TYPE, PREPROCESS, H, KERNEL, DEGREE), with [] for a
%   default:
%     PREPROCESS  'preprocess' (default) gives X and Y mean 0 and variance 1,
%                 and H is in those units; 'original' leaves them
%     H           the bandwidth, tuned by default; {gam, sig2} for 'ls-svm',
%                 where sig2 is the bandwidth squared
%     KERNEL      'rbf' (default), which is exp(-u^2), or exp(-u^2 / 2) for
%                 'ls-svm'; or any kernel that lissom_options lists
%     DEGREE      of the local polynomial; 1 by default
%
%   MODEL is a struct with the fields type, preprocess, x_dim, y_dim, nb_data,
%   xtrain, ytrain, h, kernel and degree. If you change one, the fit follows.
%
%   An add-in is a file NAME.m in a folder addins, which is in the current
%   folder, on the path, or beside this file:
%     function [newY, L, h] = NAME(X, Y, newX, h, varargin)
%   L has a row for each row of newX, with newY = L * Y, and must not depend on
%   Y. KERNEL and DEGREE, if given, come in varargin.
%
%   See also simnpr, cinpr, prednpr, plotnpr.
narginchk(3, 7);
if nargin < 4 || isempty(preprocess), preprocess = 'preprocess'; end
if nargin < 5, h = []; end
if nargin < 6, kernel = []; end
if nargin < 7, degree = []; end
model = npr_current(struct('type', {type}, 'preprocess', {preprocess}, 'x_dim', [], 'y_dim', 1, ...
                           'nb_data', [], 'xtrain', {X}, 'ytrain', {Y}, 'h', {h}, ...
                           'kernel', {kernel}, 'degree', {degree}));
end
