#include "shortest.h"

#include <charconv>

char *shortest_write(char *text, double value)
{
    return std::to_chars(text, text + SHORTEST_MAX_LENGTH, value).ptr;
}
