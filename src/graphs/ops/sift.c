// `sift`: asks yes or no of each sentence of the input, or each key of an answer, and passes on
// what gets a yes. Shown a passage, a small model finds an answer whether or not one is there. Its
// odds of "yes" for one thing at a time tell the two apart.
#include "base/limits.h"
#include "base/pattern.h"
#include "graphs/scheduler.h"
#include "read/findings/question.h"
#include "read/findings/words.h"

#include <math.h>

static const double NEAR = 0.1; // under `most`, a runner-up goes on only if it is this close

typedef struct {
    bool over_keys;
    guint most; // how many go on; 0 for all that get a yes
} SiftSettings;

typedef struct {
    guint place;
    double yes;
} Rating;

static bool parse(Op *op, const Task *task, GError **error) {
    SiftSettings *sift = op->settings;
    op->traits = OP_SIFTS | OP_NEEDS_LAYOUT;
    return op_read_prompt(op->source, "sift", task, op, error) &&
           op_read_flag(op->source, "over", WORDS("sentences", "keys"), &sift->over_keys, error) &&
           op_read_count(op->source, "most", 1, LIMIT_PARTS, &sift->most, error);
}

static void ask_about(Job *job, Scope *scope, const char *text, JobStep *next) {
    Search *search = job->run->search;
    g_autofree char *question = scope_other_fields(scope);
    Bindings bindings = {.state = text, .uncut = *question ? question : search->task->description};
    job_ask_yes_or_no(job, next,
                      search_request(search, scope_problem(scope), job->op->prompt, &bindings, 1));
}

static int likeliest_first(const void *a, const void *b) {
    const Rating *first = a;
    const Rating *second = b;
    return first->yes == second->yes ? (int)first->place - (int)second->place
                                     : (first->yes < second->yes) - (first->yes > second->yes);
}

// A model ranks sentences well, but how high its odds run varies with the question. So where even
// the best is low, the bar comes down with it.
static double least_yes(const SiftSettings *sift, double best) {
    return sift->over_keys ? 0.5 : CLAMP(0.63 * best, 0.35, 0.5);
}

// For each call, whether its subject goes on. One with no rating does, as nothing speaks against
// it.
static bool *choose(const Job *job) {
    const SiftSettings *sift = job->op->settings;
    g_autoptr(GArray) rated = g_array_new(FALSE, FALSE, sizeof(Rating));
    bool *chosen = g_new0(bool, job->calls->len);
    for (guint i = 0; i < job->calls->len; i++) {
        const double *weights =
            search_wait(job->run->search, job->calls->pdata[i])->samples->weights;
        if (weights && weights[0] + weights[1] > 0)
            g_array_append_val(rated, ((Rating){i, weights[0]}));
        else
            chosen[i] = true;
    }
    g_array_sort(rated, likeliest_first);
    for (guint i = 0; i < rated->len; i++) {
        Rating rating = g_array_index(rated, Rating, i);
        double best = g_array_index(rated, Rating, 0).yes;
        chosen[rating.place] = sift->most ? i < sift->most && rating.yes >= best - NEAR
                                          : rating.yes >= least_yes(sift, best);
    }
    return chosen;
}

// In real prose, a heading or an aside can get better odds than a long sentence with the answer.
static void choose_by_words(const Job *job, const GPtrArray *sentences, bool *chosen) {
    g_autofree char *question = scope_other_fields(job_scope(job));
    g_auto(GStrv) texts = g_new0(char *, sentences->len + 1);
    for (guint i = 0; i < sentences->len; i++)
        texts[i] = scope_text_without_headings(sentences->pdata[i]);
    g_autofree double *scores = word_match_scores(question, (const char **)texts, sentences->len);
    guint best = 0;
    for (guint i = 1; i < sentences->len; i++)
        if (scores[i] > scores[best] || (scores[i] == scores[best] && chosen[i]))
            best = i;
    chosen[best] |= scores[best] > 0;
}

static bool adds_up_whatever_the_numbers(const Job *job) {
    g_autofree char *question = scope_other_fields(job_scope(job));
    g_auto(GStrv) words = words_list(question);
    for (char **word = words; *word; word++)
        if (word_names_number(*word))
            return false;
    return graph_has(&job->run->search->spec, OP_TOTALS) &&
           question_wants(question) == WANTS_TOTAL && !question_counts_things(question);
}

// Of four lines "Amount due from Acme: $N", a model may pass over the one with the smallest amount.
// So where most of the sentences that differ only in their numbers go on, all of them do.
static void choose_alike(const GPtrArray *sentences, bool *chosen) {
    PATTERN(number, " *\\d+(?:[.,:/-]\\d+)*");
    g_auto(GStrv) shapes = g_new0(char *, sentences->len + 1);
    g_autoptr(GHashTable) leads = g_hash_table_new(g_str_hash, g_str_equal); // of yes over no
    for (guint i = 0; i < sentences->len; i++) {
        shapes[i] = g_strchomp(g_strdup(scope_text_to_cut(sentences->pdata[i], NULL)));
        pattern_replace(&number, &shapes[i], "0");
        int lead = GPOINTER_TO_INT(g_hash_table_lookup(leads, shapes[i]));
        g_hash_table_insert(leads, shapes[i], GINT_TO_POINTER(lead + (chosen[i] ? 1 : -1)));
    }
    for (guint i = 0; i < sentences->len; i++)
        chosen[i] |= GPOINTER_TO_INT(g_hash_table_lookup(leads, shapes[i])) > 0;
}

static void pass_on_sentences(Job *job) {
    const SiftSettings *sift = job->op->settings;
    g_autoptr(GPtrArray) sentences = scope_sentences(job_scope(job));
    g_autofree bool *chosen = choose(job);
    if (sift->most)
        choose_by_words(job, sentences, chosen);
    else if (adds_up_whatever_the_numbers(job))
        choose_alike(sentences, chosen);
    GPtrArray *cut = g_ptr_array_new();
    for (guint i = 0; i < sentences->len; i++)
        if (chosen[i])
            g_ptr_array_add(cut, scope_add_part(sentences->pdata[i], NULL, job->run->search,
                                                job->input, job->calls->pdata[i]));
    g_ptr_array_add(job->run->cuts, cut);
    if (!cut->len)
        mark_consumed(job, job->input->pdata[0], NULL);
    job_finish(job, cut);
}

// Where only the likeliest go on, a heading that suits the question would lift all of its sentences
// alike.
static void sift_sentences(Job *job) {
    const SiftSettings *sift = job->op->settings;
    g_autoptr(GPtrArray) sentences = scope_sentences(job_scope(job));
    for (guint i = 0; sentences->len > 1 && i < sentences->len; i++) {
        Scope *scope = sentences->pdata[i];
        g_autofree char *text = sift->most ? scope_text_without_headings(scope)
                                           : g_strdup(scope_text_to_cut(scope, NULL));
        ask_about(job, scope, text, pass_on_sentences);
    }
}

// Empty unless its answer is a JSON object.
static json_t *members_of(const Thought *thought) {
    g_autoptr(json_t) answer = thought->answer ? json_loads(thought->answer, 0, NULL) : NULL;
    return json_is_object(answer) ? g_steal_pointer(&answer) : json_object();
}

static void pass_on_members(Job *job) {
    Thought *whole = job->input->pdata[0];
    g_autoptr(json_t) members = members_of(whole);
    g_autoptr(json_t) kept = json_object();
    g_autofree bool *chosen = choose(job);
    const char *key;
    json_t *value;
    guint place = 0;
    json_object_foreach(members, key, value) {
        if (chosen[place++])
            json_object_set(kept, key, value);
    }
    g_autofree char *answer = json_to_text(kept, JSON_RESULT_PRECISION);
    g_autoptr(GPtrArray) output = array_of_one(job_add_answer(job, whole, answer));
    job_finish(job, output);
}

static void sift_members(Job *job) {
    g_autoptr(json_t) members = members_of(job->input->pdata[0]);
    const char *key;
    json_t *value;
    json_object_foreach(members, key, value) {
        ask_about(job, job_scope(job), key, pass_on_members);
    }
}

static void sift_one(Job *job) {
    if (((const SiftSettings *)job->op->settings)->over_keys)
        sift_members(job);
    else
        sift_sentences(job);
    if (!job->calls)
        job_pass_on(job);
}

static void start(Job *job) {
    if (spec_is_on(&job->run->search->spec, &sift_key))
        job_for_each_thought(job, sift_one);
    else
        job_pass_on(job);
}

// Any sentence may go on, so the first stand for those that do.
static void estimate(FlowWalk *walk, const Op *op, const GArray *input, GArray *output) {
    const SiftSettings *sift = op->settings;
    if (!spec_is_on(walk->spec, &sift_key)) {
        flow_append(output, input);
        return;
    }
    if (sift->over_keys) // an answer may have any number of them
        walk->estimate->most = (Effort){INFINITY, INFINITY};
    for (guint i = 0; i < input->len && !walk_is_over(walk); i++) {
        ScopeCount given = flow_at(input, i);
        g_autoptr(GPtrArray) sentences = scope_sentences(given.scope);
        if (sentences->len > LIMIT_PARTS)
            yaml_fail(op->source, &walk->estimate->error,
                      "the input has more than %d sentences to sift; give sift=off", LIMIT_PARTS);
        walk->estimate->sentences += sentences->len;
        estimate_count(walk->estimate, given.count * sentences->len, 1);
        for (guint j = 0; j < MIN(sentences->len, sift->most ? sift->most : LIMIT_PARTS); j++)
            flow_add(output, sentences->pdata[j], given.count);
    }
}

static void describe(GString *line, const Op *op, const Spec *spec) {
    const SiftSettings *sift = op->settings;
    if (!spec_is_on(spec, &sift_key))
        return;
    g_string_append_printf(line, "judge each %s, and go on with ",
                           sift->over_keys ? "key of the answer" : "sentence");
    if (sift->most)
        g_string_append_printf(line, "at most the %u likeliest", sift->most);
    else
        g_string_append(line, "those that get a yes");
}

const Operation sift_operation = {"sift",
                                  parse,
                                  start,
                                  estimate,
                                  describe,
                                  .keys = WORDS("over", "most"),
                                  .settings_size = sizeof(SiftSettings)};
