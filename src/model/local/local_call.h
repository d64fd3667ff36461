// One call inside the in-process back end: the sequences that it needs decoded.
//
// Free text takes a sequence for each sample. A choice among fixed replies takes one for the think
// block, if the model writes one, and after that one for each fork. Hidden states take one, unless
// the tree has them already.
#pragma once

#include "model/local/choice_probabilities.h"
#include "model/local/generation.h"
#include "model/local/hidden_states.h"
#include "model/local/line_surprise.h"

typedef struct {
    Call *call;
    const LocalModel *model;
    Reservation reservation; // for that many of the first missing samples
    PromptTokens prompt;
    struct llama_sampler *grammar; // for each sample to copy; may be NULL
    GPtrArray *sequences;          // those not finished
    Choices *choices;              // once the forks are being read
    LineSurprise *surprise;        // under WANT_SURPRISE; else NULL
    GString *reasoning;            // that went before them
    guint prompt_rows;             // prefilled for it, by the sequences that are finished
    Usage usage;
    gint64 counted_read, counted_written; // of its tokens, those that are in its run's counts
    Relay relay;
    gsize parsed_bytes;     // of a relayed reply with native calls, when it was last parsed
    WrittenStates *written; // the back end's
} LocalCall;

// Sets the call's error, and makes no sequences, when the prompt does not fit the context.
LocalCall *local_call_new(Call *call, Reservation reservation, TokenTree *tree,
                          WrittenStates *written);

// Does the same check again, after the context has failed to grow. Returns whether all fits.
bool local_call_check_fit(LocalCall *local);

// Appends each Sequence.
void local_call_list_sequences(const LocalCall *local, GPtrArray *list);

// Appends the Generation of each sequence that gets logits from the batch just filled.
void local_call_list_generations(const LocalCall *local, GPtrArray *generations);

// Reads the forks' logits in the batch just decoded, and acts on what the generations have drawn.
void local_call_advance(LocalCall *local, TokenTree *tree);

// Hands the samples and usage to the call, and frees `local`.
void local_call_finish(LocalCall *local, TokenTree *tree);
