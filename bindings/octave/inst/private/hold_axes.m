function restore = hold_axes()
% Clear the axes unless they are held, as plot does, and hold them while RESTORE lives.
target = newplot();
before = get(target, 'NextPlot');
set(target, 'NextPlot', 'add', 'Box', 'on', 'Layer', 'top');
restore = onCleanup(@() set(target, 'NextPlot', before));
end
