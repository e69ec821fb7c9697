function lissom_save(model, file)
%LISSOM_SAVE Write a model as JSON, which every front end of Lissom opens.
%   LISSOM_SAVE(MODEL, FILE) takes a model of lissom. That of a trained
%   StatLSSVM model is its field lissom.
%
%   See also lissom_load.
narginchk(2, 2);
check_model(model);
if ischar(file) && exist('tilde_expand', 'builtin')
  file = tilde_expand(file);
end
cause = lissom_mex('write', model.saved, [], {}, file, []);
if ~isempty(cause)
  error('lissom:file', '%s: %s', file, cause);
end
end
