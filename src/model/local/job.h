// One call inside the in-process back end: the sequences that it needs evaluated.
#pragma once

#include "model/local/choices.h"
#include "model/local/prefix_cache.h"

typedef struct {
    Cursor cursor;
    guint index;                   // of the sample being written, or of the fork being read
    struct llama_sampler *sampler; // NULL for a fork
    GString *text;
    Watching watching;
    const Request *request;
} Sequence;

typedef struct {
    Call *call;
    GPtrArray *sequences; // those not finished
    Choices *choices;     // unless the request wants free text
    guint samples;        // reserved for: that many of the first missing ones
    guint prompt_length;
    Usage usage;
} Job;

// Sets the call's error, and makes no sequences, when the prompt does not fit the context.
Job *job_new(Call *call, guint samples, const Weights *weights);

void job_place(Job *job, PrefixCache *cache);

// Hands the logits of the batch just decoded to the sequences that wanted them.
void job_advance(Job *job, const Weights *weights, PrefixCache *cache);

// Hands the samples and usage to the call, and frees the job.
void job_settle(Job *job, PrefixCache *cache);
