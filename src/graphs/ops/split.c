// `split`: cuts the input, by code or by the model, and runs the body on each part. Its job starts
// one that cuts each scope of the input, and that one starts a branch for each part. A branch whose
// prompt overflows halves its part, and starts two branches of its own.
#include "base/error.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "graphs/scheduler.h"
#include "read/reply/cleanup.h"

#include <string.h>

enum { MOST_HALVINGS = 4, TOKENS_A_PART = 16 };

typedef enum { SPLIT_BY_CODE, SPLIT_BY_MODEL } Splitter;

const Param split_key = {"split", SPLIT_BY_CODE, .words = WORDS("code", "model")};

typedef struct {
    guint halvings; // of a branch: how often its part has been halved

    // Of a job that cuts.
    GPtrArray *whole;     // Thought: what it cuts
    guint part_tokens;    // the size to cut to; 0 for the given one, or for what fits
    Scope *trial;         // the first part, which was sent alone to see if it fits
    guint first_of_trial; // the id of the first thought that came of that
} SplitState;

static bool check_tokens(const Yaml *how, const SplitSettings *split, bool is_auto,
                         GError **error) {
    const TextSplit *cutting = &split->cutting;
    if (cutting->unit != UNIT_TOKEN)
        return (!is_auto && !cutting->overlap) ||
               yaml_fail(how, error, "overlap and size: auto are for unit: token");
    if (cutting->count || cutting->separator || split->by_model)
        return yaml_fail(how, error, "a split by tokens takes no count, separator or prompt");
    return !cutting->size || cutting->overlap <= cutting->size / 2 ||
           yaml_fail(how, error, "the overlap can be at most half of the size");
}

static bool parse(Op *op, const Task *task, GError **error) {
    SplitSettings *split = op->settings;
    TextSplit *cutting = &split->cutting;
    const Yaml *how = yaml_get(op->source, "split");
    const Yaml *size = yaml_get(how, "size");
    const Yaml *with_field = yaml_get(how, "field") ? how : op->source;
    bool is_auto = size && size->text && g_ascii_strcasecmp(size->text, "auto") == 0;
    int unit = is_auto ? UNIT_TOKEN : -1;
    op->prompt = PROMPT_SPLIT;
    if (how->kind != YAML_MAP)
        return yaml_fail(how, error, "say how to split, such as {size: 16} or {count: 4}");
    if (!yaml_check_keys(how, "key",
                         WORDS("size", "count", "unit", "separator", "field", "prompt", "overlap"),
                         error) ||
        (!is_auto && !op_read_count(how, "size", 1, LIMIT_INPUT_BYTES, &cutting->size, error)) ||
        !op_read_count(how, "overlap", 0, LIMIT_INPUT_BYTES, &cutting->overlap, error) ||
        !op_read_count(how, "count", 1, LIMIT_PARTS, &cutting->count, error) ||
        !op_read_word(how, "unit", "unit", unit_names, &unit, error) ||
        !op_read_text(how, "separator", &cutting->separator, error) ||
        !op_read_text(with_field, "field", &split->field, error) ||
        !op_read_prompt(how, "prompt", task, op, error))
        return false;
    if (split->field)
        g_ptr_array_add(op->graph->named_fields, (Yaml *)yaml_get(with_field, "field"));
    cutting->unit = unit < 0 ? UNIT_AUTOMATIC : (SplitUnit)unit;
    split->by_model = yaml_get(how, "prompt") != NULL;
    op->traits = OP_SPLITS | (cutting->unit == UNIT_TOKEN ? OP_NEEDS_LAYOUT : 0);
    if (!check_tokens(how, split, is_auto, error))
        return false;
    if ((cutting->size && cutting->count) || (cutting->separator && unit >= 0))
        return yaml_fail(how, error,
                         "give size or count, and unit or separator, but not both of either");
    return !cutting->separator || *cutting->separator ||
           yaml_fail(how, error, "the separator is empty");
}

static bool check(const Op *op, const Task *task, GError **error) {
    return !task_has_steps(task) ||
           yaml_fail(op->source, error,
                     "graph %s splits the input, but the rules of task %s need all of it",
                     op->graph->name, task->name);
}

static void clear_state(void *state) {
    g_clear_pointer(&((SplitState *)state)->whole, g_ptr_array_unref);
}

static bool asks_model(const Spec *spec, const SplitSettings *split) {
    return split->cutting.unit != UNIT_TOKEN &&
           (split->by_model || spec_count(spec, &split_key) == SPLIT_BY_MODEL);
}

static JobStep solve_part;

// `ask` is the call that cut it, or NULL. Returns an array with the part alone.
static GPtrArray *add_part(Job *job, const GPtrArray *parents, Scope *scope, const Ask *ask) {
    return array_of_one(scope_add_part(scope, job->op->settings, job->run->search, parents, ask));
}

// Returns a job for each part. `begun` is that of the first, if it has one already.
static GPtrArray *start_parts(Job *job, GPtrArray *parents, const GPtrArray *scopes, const Ask *ask,
                              Job *begun) {
    if (scopes->len == 1)
        return array_of_one(begun ? begun : job_on(job, solve_part, parents));
    GPtrArray *branches = g_ptr_array_new();
    GPtrArray *cut = g_ptr_array_new();
    g_ptr_array_add(job->run->cuts, cut);
    for (guint i = 0; i < scopes->len; i++) {
        bool is_begun = begun && i == 0;
        g_autoptr(GPtrArray) alone = is_begun ? g_ptr_array_ref(begun->body_input)
                                              : add_part(job, parents, scopes->pdata[i], ask);
        g_ptr_array_add(cut, alone->pdata[0]);
        g_ptr_array_add(branches, is_begun ? begun : job_on(job, solve_part, alone));
    }
    return branches;
}

static void halve_if_too_long(Job *job) {
    guint halvings = ((SplitState *)job->state)->halvings;
    bool may_halve = !job->input->len && job->overflowed && halvings < MOST_HALVINGS;
    g_autoptr(GPtrArray) halves =
        may_halve ? scope_halve(scope_of_all(job->run->scopes, job->body_input), job->op->settings)
                  : NULL;
    if (!halves || halves->len < 2) {
        job_pass_on(job);
        return;
    }
    g_autoptr(GPtrArray) branches = start_parts(job, job->body_input, halves, NULL, NULL);
    for (guint i = 0; i < branches->len; i++)
        ((SplitState *)((Job *)branches->pdata[i])->state)->halvings = halvings + 1;
    job_after_jobs(job, job_pass_on, branches);
}

static void solve_part(Job *job) {
    job_after_body(job, halve_if_too_long);
}

static GStrv parts_in_json(json_t *whole) {
    g_autoptr(json_t) values = json_is_array(whole) ? json_incref(whole) : json_array();
    const char *key;
    json_t *value;
    json_object_foreach(whole, key, value) {
        json_array_append(values, value);
    }
    GStrv texts = g_new0(char *, json_array_size(values) + 1);
    for (size_t i = 0; i < json_array_size(values); i++) {
        value = json_array_get(values, i);
        texts[i] =
            json_is_string(value) ? g_strdup(json_string_value(value)) : json_to_text(value, 0);
    }
    return texts;
}

// The values of a JSON list or object, the texts between rules, or else the lines.
static GStrv parts_in_reply(const char *reply) {
    PATTERN(rule, "(?m)^ *---+ *$");
    PATTERN(
        heading,
        "(?im)\\A[^\\n]{0,200}: *\\n|^[*# ]*(?:part|list|paragraph|sentence) ?\\d+\\**[:.]|^answer:");
    g_autofree char *text = strip_markup(reply);
    pattern_replace(&heading, &text, "");
    g_autoptr(json_t) json = json_loads(text, 0, NULL);
    if (json)
        return parts_in_json(json);
    if (pattern_matches(&rule, text))
        return g_regex_split(pattern_regex(&rule), text, 0);
    Items items = prose_items(text, true);
    return items.lines;
}

// With NULL for `scopes`, there are no parts.
static void finish_cutting(Job *job, const GPtrArray *scopes, const Ask *ask, Job *begun) {
    g_autoptr(GPtrArray) nothing = g_ptr_array_new();
    GPtrArray *whole = ((SplitState *)job->state)->whole;
    job->branches = scopes ? start_parts(job, whole, scopes, ask, begun) : g_ptr_array_new();
    job_finish(job, nothing);
}

// Scores are against the slices, so a split that lost or changed anything cannot be used.
static void verify_split(Job *job) {
    Search *search = job->run->search;
    const SplitSettings *split = job->op->settings;
    Ask *call = job_last_call(job);
    const Sample *sample = call->reply->samples;
    g_autoptr(GPtrArray) by_code = scope_split(job_scope(job), split, &search->spec);
    g_auto(GStrv) texts = sample->finish == FINISH_STOP ? parts_in_reply(sample->text) : NULL;
    g_autoptr(GPtrArray) by_model =
        texts ? scope_split_as_given(job_scope(job), split, texts) : NULL;
    if (by_model && by_model->len == by_code->len) {
        finish_cutting(job, by_model, call, NULL);
        return;
    }
    Thought *rejected = search_unusable(call, 0, KIND_STEP, job->input->pdata[0]);
    if (texts) {
        rejected = thought_new(KIND_STEP, sample->text, job->input->pdata[0]);
        thought_mark(rejected, THOUGHT_INVALID,
                     by_model ? "it has the wrong number of parts"
                              : "its parts are not the input, word for word");
    }
    if (rejected) {
        search_add(search, rejected, call, 0);
        json_append_printf(search->report.warnings,
                           "code split the input, as the model's split was of no use: %s",
                           rejected->reason);
    }
    finish_cutting(job, by_code, NULL, NULL);
}

static TokenParts cut_whole_by_tokens(const Job *job) {
    const SplitState *state = job->state;
    return token_parts(job->run->search, scope_of_all(job->run->scopes, state->whole), job->op,
                       state->part_tokens);
}

static void start_token_parts(Job *job, Job *begun) {
    Search *search = job->run->search;
    g_auto(TokenParts) parts = cut_whole_by_tokens(job);
    if (parts.scopes && parts.scopes->len > LIMIT_PARTS && !search->stop)
        fail(&search->stop, ERROR_USAGE,
             "this splits the input into more than %d parts; raise `size`", LIMIT_PARTS);
    bool may_start = parts.scopes && parts.scopes->len <= LIMIT_PARTS;
    for (guint i = 0; may_start && i < parts.overlaps->len; i++)
        g_hash_table_add(job->run->overlaps, parts.overlaps->pdata[i]);
    finish_cutting(job, may_start ? parts.scopes : NULL, NULL, begun);
}

static JobStep try_first_part;

// What was only a way to learn the limit is no failure.
static void prune_trial(const Job *job) {
    const SplitState *state = job->state;
    const GPtrArray *all = job->run->search->graph->thoughts;
    for (guint id = state->first_of_trial; id < all->len; id++) {
        Thought *thought = all->pdata[id];
        bool is_lost = thought->kind == KIND_PART || thought->status >= THOUGHT_TRUNCATED;
        if (is_lost && scope_of(job->run->scopes, thought) == state->trial)
            thought_mark(thought, THOUGHT_PRUNED, thought->reason ? NULL : "it is too long");
    }
}

static void go_on_from_first_part(Job *job) {
    SplitState *state = job->state;
    Job *attempt = job->sources->pdata[0];
    if (job->input->len || !attempt->overflowed) {
        job->run->round_part_tokens = state->part_tokens;
        start_token_parts(job, attempt);
        return;
    }
    state->part_tokens =
        token_size_after_refusal(job->run->search, state->trial, job->op, attempt->refusal);
    if (state->part_tokens) {
        prune_trial(job);
        try_first_part(job);
    } else {
        finish_cutting(job, NULL, NULL, NULL);
    }
}

static void attempt_part(Job *job) {
    job_after_body(job, job_pass_on);
}

// A service shows how much it takes only by refusing more, so one part goes first.
static void try_first_part(Job *job) {
    SplitState *state = job->state;
    g_auto(TokenParts) parts = cut_whole_by_tokens(job);
    if (!parts.scopes) {
        start_token_parts(job, NULL);
        return;
    }
    state->part_tokens = parts.size;
    state->trial = parts.scopes->pdata[0];
    state->first_of_trial = job->run->search->graph->thoughts->len;
    g_autoptr(GPtrArray) first = parts.scopes->len == 1
                                     ? g_ptr_array_ref(state->whole)
                                     : add_part(job, state->whole, state->trial, NULL);
    job_after_job(job, go_on_from_first_part, job_on(job, attempt_part, first));
}

static void cut_by_size(Job *job, Scope *scope) {
    Search *search = job->run->search;
    SplitState *state = job->state;
    if (split_size(job->op->settings, &search->spec) || search->spec.can.generator.count_tokens) {
        start_token_parts(job, NULL);
        return;
    }
    bool is_round = graph_has(&search->spec, OP_RETRIEVES);
    if (is_round && job->run->round_part_tokens)
        state->part_tokens = job->run->round_part_tokens;
    else if (search->refusal && (is_round || !scope_name(scope)))
        state->part_tokens = token_size_after_refusal(search, scopes_whole(job->run->scopes),
                                                      job->op, *search->refusal);
    try_first_part(job);
}

static void cut_scope(Job *job) {
    Search *search = job->run->search;
    const SplitSettings *split = job->op->settings;
    SplitState *state = job->state;
    Scope *scope = job_scope(job);
    state->whole = g_ptr_array_ref(job->input);
    if (split->cutting.unit == UNIT_TOKEN) {
        cut_by_size(job, scope);
        return;
    }
    g_autoptr(GPtrArray) parts = scope_split(scope, split, &search->spec);
    if (parts->len == 1 || !asks_model(&search->spec, split)) {
        finish_cutting(job, parts, NULL, NULL);
        return;
    }
    g_autofree char *k = text_from_number(parts->len);
    const char *text = scope_text_to_cut(scope, split);
    Request *request = search_request(search, scope_problem(scope), job->op->prompt,
                                      &(Bindings){.state = text, .k = k}, 1);
    if (!search->sampling.max_tokens) // the reply repeats the text
        request->max_tokens =
            MAX(request->max_tokens,
                MIN(strlen(text) + TOKENS_A_PART * parts->len, LIMIT_REPLY_TOKENS));
    job_ask(job, verify_split, op_role(job->op), request, job->label);
}

static void collect_branches(Job *job) {
    job->branches = g_ptr_array_new();
    for (guint i = 0; i < job->sources->len; i++)
        g_ptr_array_extend(job->branches, ((Job *)job->sources->pdata[i])->branches, NULL, NULL);
    job_pass_on(job);
}

static void start(Job *job) {
    job_for_each_scope(job, cut_scope, collect_branches);
}

static GPtrArray *estimate_parts(FlowWalk *walk, const Op *op, Scope *scope) {
    const SplitSettings *split = op->settings;
    if (split->cutting.unit != UNIT_TOKEN)
        return scope_split(scope, split, walk->spec);
    walk->estimate->cuts_by_tokens = true;
    walk->estimate->guesses_parts |= !split_size(split, walk->spec);
    g_auto(TokenParts) parts = token_parts_estimate(walk->spec, scope, op);
    return g_steal_pointer(&parts.scopes);
}

static void estimate(FlowWalk *walk, const Op *op, const GArray *input, GArray *output) {
    for (guint i = 0; i < input->len; i++) {
        ScopeCount whole = flow_at(input, i);
        g_autoptr(GPtrArray) parts = estimate_parts(walk, op, whole.scope);
        estimate_count(walk->estimate, parts->len > 1 && asks_model(walk->spec, op->settings), 1);
        if ((walk->estimate->parts += parts->len) > LIMIT_PARTS && !walk->estimate->error)
            yaml_fail(op->source, &walk->estimate->error,
                      "this splits the input into more than %d parts; raise its size", LIMIT_PARTS);
        for (guint j = 0; j < parts->len && !walk_is_over(walk); j++) {
            ScopeCount part = parts->len > 1 ? (ScopeCount){parts->pdata[j], 1} : whole;
            g_autoptr(GArray) flow = flow_new();
            walk_body(walk, op, g_array_append_val(flow, part), output);
        }
    }
}

static void describe(GString *line, const Op *op, const Spec *spec) {
    const SplitSettings *split = op->settings;
    const TextSplit *how = &split->cutting;
    guint size = split_size(split, spec);
    g_string_append_printf(line, "split %s by %s ", split->field ? split->field : "the input",
                           asks_model(spec, split) ? "the model" : "code");
    if (how->unit == UNIT_TOKEN && !size)
        g_string_append(line, "into parts that fit the context");
    else if (how->count && !size)
        g_string_append_printf(line, "into %u parts", how->count);
    else
        g_string_append_printf(line, "into parts of %u %s%s", MAX(size, 1),
                               how->unit == UNIT_AUTOMATIC ? "item" : unit_names[how->unit],
                               size > 1 ? "s" : "");
    if (how->overlap)
        g_string_append_printf(line, ", with an overlap of %u", how->overlap);
    g_string_append(line, "; for each:");
}

const Operation split_operation = {"split",
                                   parse,
                                   start,
                                   estimate,
                                   describe,
                                   .keys = WORDS("field"),
                                   .body = BODY_OPTIONAL,
                                   .settings_size = sizeof(SplitSettings),
                                   .state_size = sizeof(SplitState),
                                   .clear_state = clear_state,
                                   .check = check};
