function varargout = ask(command, model, options, data, at)
% Put a question about a model, which the caller has checked, to the gateway.
plugin = model.plugin;
if ~isempty(plugin)
  plugin = gateway_plugin(plugin);
end
[varargout{1:nargout}] = lissom_mex(command, model.saved, plugin, options, data, at);
end
