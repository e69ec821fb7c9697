function output = run_command(words)
% Run the lissom command, and give its standard output.
[status, output] = system(['"', getenv('LISSOM'), '" ', words]);
assert(status, 0);
end
