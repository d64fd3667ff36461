// A strategy's descriptor, and a strategy with its parameters: NAME[:key=value,...].
#pragma once

#include "model/backend.h"
#include "task/task.h"

typedef struct Spec Spec;
typedef struct Search Search;
typedef struct CostEstimate CostEstimate;

// A parameter. Its value is a number from `least` to `most`, or a position among `words`.
typedef struct {
    const char *name;
    double default_value; // NAN for a number that may be "none"
    double least, most;
    const char *const *words;
    bool fractional;

    // The rest is optional.
    double (*default_fn)(const Spec *spec); // in place of `default_value`
    // What its value needs and the task lacks, as "KEY=VALUE needs SOMETHING"; or NULL.
    const char *(*unmet_need)(const Spec *spec);
    // For words that the task defines. The first gives -1 and an error for an unknown one.
    int (*find_word)(const Task *task, const char *word, GError **error);
    const char *(*word_at)(const Task *task, guint position);
} Param;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define KEYS(...) ((const Param *const[]){__VA_ARGS__, NULL})
extern const char *const switch_words[]; // off is 0 and on is 1

typedef struct {
    const char *name;
    void (*search)(Search *search);
    void (*estimate)(CostEstimate *estimate);

    // The rest is optional.
    const Param *const *keys; // in the order in which they are written out
    const char *defaults; // key=value,... where it differs from the keys' own; a task's come first
    const Param *effort;  // the count that ends it, which --equal-budget lifts
    const Param *optional_key; // one of `keys`, which it takes only where its text gives it
    bool works_in_parts;       // steps or slices, which a rewrite of files does not have
    bool picks_choice;         // one of the task's choices, where `evaluate` says how
    bool asks_once;            // and takes that reply
    bool (*needs_person)(const Spec *spec);
    bool (*weighs_labels)(const Spec *spec); // other than for evaluate=logprob
    bool (*skips_ratings)(const Spec *spec); // its answer is too long for the judge to rate
    // Why it does not suit the task, as the end of "it cannot serve task NAME: "; or NULL.
    const char *(*misfit)(const Task *task);
    // Fails when this machine lacks what it runs. `needs_sandbox` is false under --no-sandbox.
    bool (*can_run)(bool needs_sandbox, GError **error);
} Strategy;

// What the back end of each role's model can do.
typedef struct {
    Capabilities generator, judge;
} RoleCapabilities;

// The model that --escalate names.
typedef struct {
    const char *name;
    RoleCapabilities can;
    guint context;
    // An answer with less agreement goes to it. NAN: one whose vote has no majority.
    double min_agreement;
} SecondModel;

enum { MOST_SETTINGS = 40, MOST_WRAPPERS = 2 };

struct Spec {
    const Strategy *strategy;
    const Task *task;
    const LearnedJudge *judge; // for evaluate=learned: the task's, or one on trial; may be NULL
    RoleCapabilities can;
    guint context; // the generator's, as far as that is known without asking; else 0
    SecondModel second_model;
    bool is_automatic; // `auto` picked the strategy, and not the user
    bool routes;       // `auto` may put `program` or `constraints` in the strategy's place
    // A wrapper is a strategy that decides how to run what it wraps. The last is the outermost.
    const Strategy *wrappers[MOST_WRAPPERS];
    guint wrapper_count;
    struct {
        const Param *key;
        double value;
        bool is_written; // in the spec's text, and not by a default
    } settings[MOST_SETTINGS];
    guint setting_count;
    bool fills_budget; // it samples only as much at a time as the budget has room for
};

// The key of that name, in any letter case, or NULL. `keys` may be NULL.
const Param *key_find(const Param *const *keys, const char *name);
bool key_read(const Param *key, const Task *task, const char *text, double *value, GError **error);

void spec_wrap(Spec *spec, const Strategy *wrapper);
// Takes off the outermost wrapper and returns it. NULL when there is none.
const Strategy *spec_unwrap(Spec *spec);

void spec_set(Spec *spec, const Param *key, double value, bool is_written);
// Sets the strategy's keys from key=value,...
bool spec_set_all(Spec *spec, const char *text, bool is_written, GError **error);
// Lifts the count that would end the strategy before its budget does, unless its text set that.
void spec_fill_budget(Spec *spec);

// Whether its text gives the key.
bool spec_is_written(const Spec *spec, const Param *key);
bool spec_takes(const Spec *spec, const Param *key);
// Every key has a value, whether or not the strategy takes it.
double spec_value(const Spec *spec, const Param *key);
guint spec_count(const Spec *spec, const Param *key);
// Whether the strategy takes the switch, and it is on.
bool spec_is_on(const Spec *spec, const Param *key);
bool spec_needs_person(const Spec *spec);
// Whether the judge gives its answer the task's `ratings`.
bool spec_is_rated(const Spec *spec);
// The strategy with every key that it takes, and without its wrappers.
char *spec_to_text(const Spec *spec);
// A spec's text with the key set to `value`, or without the key if that is NULL.
char *spec_text_with(const char *spec, const char *key, const char *value);
