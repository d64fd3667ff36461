// A learned judge: a linear head on a model's hidden states, and the file that holds its weights.
#pragma once

#include "model/request.h"
#include "task/task.h"

typedef enum { JUDGES_STATES, JUDGES_ANSWERS, JUDGES_CHOICES } JudgeSubject;
extern const char *const judge_subject_names[]; // by JudgeSubject, then NULL
extern const char *const pooling_names[];       // by Pooling, then NULL

// What a head reads.
typedef struct {
    guint depth;     // of the hidden states; 0 for the control, which counts a text's words
    Pooling pooling; // of the hidden states
} FeatureSource;

struct LearnedJudge {
    JudgeSubject subject;
    FeatureSource source;
    GArray *weights;       // a double for each feature; of choices, for one choice after another
    double bias;           // 0 in a judge of choices
    GArray *choice_biases; // a double for each choice, in a judge of choices; else NULL

    // What it fits. These are NULL while it is being learned.
    char *model_name, *model_digest; // of the model's file
    char *prompt_digest;             // of the words that the model was shown
    char *path;                      // that it was read from, if it was
};

// The features of a text, as floats. `hidden` has its states at `depths`, and may be NULL for the
// control.
GArray *features_of(FeatureSource source, const char *text, GBytes *hidden, DepthSet depths);

// Between 0 and 1. NAN when the features are not of the judge's width.
double learned_judge_score(const LearnedJudge *judge, const GArray *features);

// For a judge of choices: the probability of each. NULL unless it has `count` heads of that width.
double *learned_judge_weigh(const LearnedJudge *judge, const GArray *features, guint count);

// The prompt whose hidden states a judge of that subject reads, and a hash of the task's wording.
PromptId judge_prompt(JudgeSubject subject);
char *judge_prompt_digest(const Task *task, JudgeSubject subject);

// Each fails, and names both sides, unless the judge was learned with this.
bool learned_judge_fits_task(const LearnedJudge *judge, const Task *task, GError **error);
bool learned_judge_fits_model(const LearnedJudge *judge, const char *name, const char *digest,
                              GError **error);

LearnedJudge *learned_judge_read(const char *path, GError **error);
bool learned_judge_write(const LearnedJudge *judge, const char *path, GError **error);
void learned_judge_free(LearnedJudge *judge);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LearnedJudge, learned_judge_free)
