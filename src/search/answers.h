// The checks of a search's answers, and which answer is its result.
#pragma once

#include "search/search.h"

// The answer's check, or NULL when none has been started.
Check *answer_check(const Search *search, const Thought *answer);

// Starts it if need be. `problem` is the slice of the input that the answer covers.
Check *answer_start_check(Search *search, const Problem *problem, Thought *answer);

// Waits for the check, and gives the thought its verdict.
const Check *answer_finish_check(Search *search, Thought *answer);

// What its check shows of it as an answer to the whole input. It may be NULL.
reckon_status answer_status(const Search *search, const Thought *answer);

// Whether an exact check has passed it, for its slice of the input.
bool passes_exact_check(const Search *search, const Thought *answer);

// What to tell the model about an answer that its check rejected, or what its kind says; else NULL.
char *answer_feedback(const Search *search, const Thought *answer);
// The same for any answer: its score, and the start and the end of what was said of it.
char *check_report(const Check *check);
// {{score}}, or NULL when it has none.
char *draft_score(const Thought *draft);

// Checks the answer against the whole input, and makes it a candidate for the result. Takes
// `check`, if the caller has started one.
void add_candidate(Search *search, Thought *answer, Check *check);

// The same, and makes it the result. It may be NULL.
void answer_choose(Search *search, Thought *answer);

// The search's result so far, or NULL.
Thought *answer_best(const Search *search);

// The result's working: the strategy's own, or else that of the search inside it that came to the
// same result. NULL when there is none.
const char *search_working(const Search *search);
