// Keeps a misread cell of a spreadsheet from becoming a wrong answer.
#pragma once

#include "search/search.h"

// What is wrong if the query compares a column of codes with a number, or adds up words; else NULL.
char *review_use_of_text(const Problem *problem, const char *query);

// Ends the search with an error if its winner rests on a guess, or computes with a column that is
// no number. Warns of what else was done to the cells that it reads.
void review_winner(Search *search);
