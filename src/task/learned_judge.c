// The file is one JSON object. Its `checksum` is a SHA-256 of the compact text of the other
// members, so that a changed digit is found, which would otherwise only make the judge worse.
#include "task/learned_judge.h"

#include "base/error.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define FORMAT "reckon-judge"
#define PRECISION JSON_REAL_PRECISION(10)

enum { VERSION = 1, MOST_FILE_BYTES = 64 << 20, WORD_BUCKETS = 2039 };

const char *const judge_subject_names[] = {"states", "answers", "choices", NULL};
const char *const pooling_names[] = {"last", "mean", NULL};

// Words are hashed into buckets. A sign, a fraction's bar or a decimal point stays in its number.
static GArray *count_words(const char *text) {
    GArray *counts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(float)), WORD_BUCKETS);
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n,;:()[]{}\"", -1);
    for (char **word = words; *word; word++) {
        g_autofree char *bare =
            g_ascii_strdown(*word, (gssize)strlen(*word) - g_str_has_suffix(*word, "."));
        if (*bare)
            g_array_index(counts, float, g_str_hash(bare) % WORD_BUCKETS)++;
    }
    return counts;
}

GArray *features_of(FeatureSource source, const char *text, GBytes *hidden, DepthSet depths) {
    if (!source.depth)
        return count_words(text);
    gsize size = 0;
    const gint16 *all = g_bytes_get_data(hidden, &size);
    gsize width = size / sizeof *all / depth_set_size(depths) / POOLING_COUNT;
    gsize place = depth_set_size(depths & (depth_set_of(source.depth) - 1));
    const gint16 *state = all + (place * POOLING_COUNT + source.pooling) * width;
    GArray *features = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(float)), (guint)width);
    for (gsize i = 0; i < width; i++)
        g_array_index(features, float, i) = (float)state[i] / HIDDEN_UNIT;
    return features;
}

// The head predicts a worth from 0 to 1, and may overshoot. The logistic curve leaves the middle of
// that range as it is, and keeps the order at its ends.
double learned_judge_score(const LearnedJudge *judge, const GArray *features) {
    if (features->len != judge->weights->len)
        return NAN;
    double worth = judge->bias;
    for (guint i = 0; i < features->len; i++)
        worth += g_array_index(judge->weights, double, i) * g_array_index(features, float, i);
    return 1 / (1 + exp(2 - 4 * worth));
}

// The softmax of the heads' outputs.
double *learned_judge_weigh(const LearnedJudge *judge, const GArray *features, guint count) {
    if (judge->choice_biases->len != count || judge->weights->len != count * features->len)
        return NULL;
    double *weights = g_memdup2(judge->choice_biases->data, count * sizeof(double));
    const double *head = (const double *)judge->weights->data;
    double highest = -INFINITY;
    double sum = 0;
    for (guint choice = 0; choice < count; choice++, head += features->len) {
        for (guint i = 0; i < features->len; i++)
            weights[choice] += head[i] * g_array_index(features, float, i);
        highest = fmax(highest, weights[choice]);
    }
    for (guint choice = 0; choice < count; choice++)
        sum += weights[choice] = exp(weights[choice] - highest);
    for (guint choice = 0; choice < count; choice++)
        weights[choice] /= sum;
    return weights;
}

PromptId judge_prompt(JudgeSubject subject) {
    if (subject == JUDGES_CHOICES)
        return PROMPT_CLASSIFY;
    return subject == JUDGES_STATES ? PROMPT_VALUE : PROMPT_REASON;
}

static char *checksum_of(const json_t *json) {
    g_autofree char *text = json_to_text(json, PRECISION | JSON_SORT_KEYS);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

char *judge_prompt_digest(const Task *task, JudgeSubject subject) {
    const Prompt *prompt = &task->prompts.all[judge_prompt(subject)];
    const Yaml *parts[] = {prompt->text, prompt->system, prompt->shots,
                           subject != JUDGES_STATES ? task->prompts.examples : NULL};
    g_autoptr(json_t) wording = json_pack("[o]", json_text_or_null(task->description));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        json_array_append_new(wording, parts[i] ? yaml_to_json(parts[i]) : json_null());
    if (subject == JUDGES_CHOICES)
        json_array_append_new(wording, json_pack("[oO]",
                                                 task->answer.reader.choices
                                                     ? json_from_strv(task->answer.reader.choices)
                                                     : json_null(),
                                                 task->input.fixed));
    return checksum_of(wording);
}

bool learned_judge_fits_task(const LearnedJudge *judge, const Task *task, GError **error) {
    g_autofree char *digest = judge_prompt_digest(task, judge->subject);
    return g_str_equal(digest, judge->prompt_digest) ||
           fail(
               error, ERROR_USAGE,
               "the judge %s was learned with another description%s or `%s` prompt than task %s has "
               "now; run `reckon learn` again",
               judge->path, judge->subject == JUDGES_CHOICES ? ", question, list of choices" : "",
               task->prompts.names[judge_prompt(judge->subject)], task->name);
}

bool learned_judge_fits_model(const LearnedJudge *judge, const char *name, const char *digest,
                              GError **error) {
    return g_str_equal(digest, judge->model_digest) ||
           fail(error, ERROR_USAGE,
                "the judge %s was learned on the model %s, and %s is another file; give that model "
                "with --judge-model, or run `reckon learn` again",
                judge->path, judge->model_name, name);
}

static GArray *numbers_from_json(const json_t *list) {
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; json_is_number(json_array_get(list, i)); i++)
        g_array_append_val(numbers, (double){json_number_value(json_array_get(list, i))});
    return numbers;
}

static json_t *numbers_to_json(const GArray *numbers) {
    json_t *list = json_array();
    for (guint i = 0; i < numbers->len; i++)
        json_array_append_new(list, json_real(g_array_index(numbers, double, i)));
    return list;
}

static bool read_members(LearnedJudge *judge, json_t *root) {
    const char *subject = NULL;
    const char *pooling = NULL;
    const char *name = NULL;
    const char *digest = NULL;
    const char *prompt = NULL;
    int depth = 0;
    json_t *weights = NULL;
    if (json_unpack(root, "{ss ss ss ss si ss sF so}", "model", &name, "model_digest", &digest,
                    "prompt_digest", &prompt, "judges", &subject, "depth", &depth, "pooling",
                    &pooling, "bias", &judge->bias, "weights", &weights) != 0 ||
        text_index(subject, judge_subject_names) < 0 || text_index(pooling, pooling_names) < 0 ||
        depth < 1 || depth >= WHOLE_DEPTH)
        return false;
    judge->subject = text_index(subject, judge_subject_names);
    judge->source = (FeatureSource){(guint)depth, text_index(pooling, pooling_names)};
    judge->model_name = text_excerpt(name, 200);
    judge->model_digest = g_strdup(digest);
    judge->prompt_digest = g_strdup(prompt);
    judge->weights = numbers_from_json(weights);
    if (judge->subject == JUDGES_CHOICES)
        judge->choice_biases = numbers_from_json(json_object_get(root, "choice_biases"));
    return judge->weights->len && judge->weights->len == json_array_size(weights);
}

static bool check_whole(json_t *root) {
    g_autofree char *stated = g_strdup(json_text_at(root, "checksum"));
    json_object_del(root, "checksum");
    g_autofree char *found = checksum_of(root);
    return g_strcmp0(stated, found) == 0;
}

LearnedJudge *learned_judge_read(const char *path, GError **error) {
    g_autoptr(GString) text = file_read(path, MOST_FILE_BYTES, error);
    if (!text)
        return NULL;
    g_autoptr(json_t) root = json_loadb(text->str, text->len, 0, NULL);
    g_autoptr(LearnedJudge) judge = g_new(LearnedJudge, 1);
    *judge = (LearnedJudge){.path = g_utf8_make_valid(path, -1)};
    bool is_ours = g_strcmp0(json_text_at(root, "format"), FORMAT) == 0;
    if (is_ours && json_count_at(root, "version") > VERSION)
        fail(error, ERROR_USAGE,
             "the judge %s has version %" G_GINT64_FORMAT
             ", and this Reckon reads version %d; run `reckon learn` again",
             judge->path, json_count_at(root, "version"), VERSION);
    else if (!is_ours || !check_whole(root) || !read_members(judge, root))
        fail(error, ERROR_USAGE,
             "the judge %s is damaged, or is no judge's file; run `reckon learn` again",
             judge->path);
    else
        return g_steal_pointer(&judge);
    return NULL;
}

bool learned_judge_write(const LearnedJudge *judge, const char *path, GError **error) {
    g_autoptr(json_t) root = json_pack(
        "{ss si so ss ss ss si ss sf so}", "format", FORMAT, "version", VERSION, "model",
        json_text_or_null(judge->model_name), "model_digest", judge->model_digest, "prompt_digest",
        judge->prompt_digest, "judges", judge_subject_names[judge->subject], "depth",
        judge->source.depth, "pooling", pooling_names[judge->source.pooling], "bias", judge->bias,
        "weights", numbers_to_json(judge->weights));
    if (judge->choice_biases)
        json_object_set_new(root, "choice_biases", numbers_to_json(judge->choice_biases));
    g_autofree char *checksum = checksum_of(root);
    json_object_set_new(root, "checksum", json_string(checksum));
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_to(text, root, PRECISION);
    g_string_append_c(text, '\n');
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents(path, text->str, (gssize)text->len, &cause) ||
           fail(error, ERROR_USAGE, "cannot write %s: %s", path, cause->message);
}

void learned_judge_free(LearnedJudge *judge) {
    if (!judge)
        return;
    g_clear_pointer(&judge->weights, g_array_unref);
    g_clear_pointer(&judge->choice_biases, g_array_unref);
    g_free(judge->model_name);
    g_free(judge->model_digest);
    g_free(judge->prompt_digest);
    g_free(judge->path);
    g_free(judge);
}
