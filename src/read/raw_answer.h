// Answers of the type `raw`: whole replies, which are compared by their final answers.
#pragma once

// The same for replies that make the same tool calls, are the same JSON or mark the same answer.
// NULL for a reply that does none of those.
char *raw_answer_key(const char *answer);
