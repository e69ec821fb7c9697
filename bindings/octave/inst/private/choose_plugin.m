function [plugin, options] = choose_plugin(smoother, options)
% A smoother's name is an option like the others. A path or a function is needed at every call.
plugin = smoother;
if ischar(smoother) && isempty(regexp(smoother, '/|\.so$|\.dylib$', 'once'))
  plugin = [];
  options = [options, {'smoother', smoother}];
end
end
