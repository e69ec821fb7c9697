function model = lissom_load(file, smoother)
%LISSOM_LOAD Open a model that any front end of Lissom has saved.
%   MODEL = LISSOM_LOAD(FILE) gives the same curves and bands as the model
%   that was saved. It holds no rows, so its plots show no data.
%
%   LISSOM_LOAD(FILE, SMOOTHER) opens a model of your own smoother, given
%   that function handle or path again.
%
%   See also lissom_save, lissom.
narginchk(1, 2);
plugin = [];
if nargin > 1
  plugin = smoother;
end
[stream, cause] = fopen(file, 'r');
if stream < 0
  error('lissom:file', '%s: %s', file, cause);
end
closer = onCleanup(@() fclose(stream));
saved = fread(stream, [1, Inf], '*uint8');
model = lissom_mex('facts', saved, gateway_plugin(plugin), {}, [], []);
model.saved = saved;
model.plugin = plugin;
model.data = [];
end
