// What a person is shown of a translation, and of why it gave no answer.
#pragma once

#include "logic/deduction.h"

// The declaration, and then each sentence above its translation. `was_asked` tells, for each
// sentence with none, whether the model failed to give one or was never shown the sentence.
char *explain_translation(const Declaration *declaration, const WordProblem *problem,
                          const Translation *const *translations, const bool *was_asked);

// Why `deduction`, which is that of the translations, is not the result.
char *explain_failure(const Variables *variables, const WordProblem *problem,
                      const Translation *const *translations, const Deduction *deduction);
