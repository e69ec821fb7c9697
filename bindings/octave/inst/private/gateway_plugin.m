function plugin = gateway_plugin(plugin)
% A function handle as the gateway takes it: with a name, and inside plugin_rows.
if isa(plugin, 'function_handle')
  smoother = plugin;
  name = func2str(smoother);
  if ~isvarname(name)
    name = 'function';
  end
  guarded = @plugin_rows;
  plugin = {name, @(X, w, newX, h) guarded(smoother, X, w, newX, h)};
end
end
