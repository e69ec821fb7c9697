function lissom_save(model, file)
%LISSOM_SAVE Write a model as JSON, which every front end of Lissom opens.
%   LISSOM_SAVE(MODEL, FILE) takes a model of lissom. That of a trained
%   StatLSSVM model is its field lissom.
%
%   See also lissom_load.
narginchk(2, 2);
check_model(model);
[stream, cause] = fopen(file, 'w');
if stream < 0
  error('lissom:file', '%s: %s', file, cause);
end
written = fwrite(stream, model.saved);
if fclose(stream) ~= 0 || written ~= numel(model.saved)
  error('lissom:file', '%s: the model could not be written in full', file);
end
end
