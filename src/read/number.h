// Numbers in prose. Each function returns one spelling per value ("1250", "0.75", "1/3"), or NULL.
#pragma once

char *number_first(const char *text);
char *number_last(const char *text);

// Only when the text is a number and nothing else, but for a currency sign.
char *number_whole(const char *text);
