function write_text(file, varargin)
% Write a file, with the arguments of fprintf.
stream = fopen(file, 'w');
fprintf(stream, varargin{:});
fclose(stream);
end
