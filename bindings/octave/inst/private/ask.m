function varargout = ask(command, model, options, data, at)
% Put a question about a model to the gateway.
check_model(model);
[varargout{1:nargout}] = lissom_mex(command, model.saved, gateway_plugin(model.plugin), ...
                                    options, data, at);
end
