// `reduce`: code merges what the parts found. The thoughts are read into entries, one for each
// finding; duplicates and invented ones are left out; and a reducer merges the rest.
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "graphs/findings/reducing.h"
#include "read/findings/question.h"
#include "search/answers.h"

#include <string.h>

// By Reducer. A command has no name.
static const char *const reducer_names[] = {"sum",   "min",    "max",  "concat",
                                            "union", "counts", "vote", NULL};

static const guint reducer_traits[] = {
    [REDUCE_SUM] = OP_CONVERTS | OP_ITEMISES | OP_TOTALS | OP_ADDS_UP,
    [REDUCE_MIN] = OP_CONVERTS | OP_ITEMISES | OP_TOTALS,
    [REDUCE_MAX] = OP_CONVERTS | OP_ITEMISES | OP_TOTALS,
    [REDUCE_CONCAT] = OP_CONVERTS | OP_ADDS_UP,
    [REDUCE_UNION] = OP_CONVERTS | OP_ITEMISES,
    [REDUCE_COUNTS] = OP_CONVERTS | OP_ADDS_UP,
    [REDUCE_COMMAND] = OP_CONVERTS,
};

typedef struct {
    Future *command;
    GArray *entries; // that the command was given; their values are gone
} ReduceState;

static bool parse(Op *op, const Task *task, GError **error) {
    ReduceSettings *reduce = op->settings;
    const Yaml *how = yaml_get(op->source, "reduce");
    int reducer = REDUCE_COMMAND;
    if (how->kind == YAML_LIST) {
        reduce->command = (TaskCommand){yaml_to_strv(how, "an argument", error), op->graph->folder};
        op->graph->runs_commands = true;
        if (!reduce->command.argv)
            return false;
        if (!reduce->command.argv[0])
            return yaml_fail(how, error, "reduce needs a command, such as [python3, merge.py]");
    } else if (!op_read_word(op->source, "reduce", "reducer", reducer_names, &reducer, error)) {
        return false;
    }
    reduce->reducer = reducer;
    op->traits = OP_READS_FINDINGS | reducer_traits[reducer];
    return true;
}

static bool check(const Op *op, const Task *task, GError **error) {
    return command_can_run(&((const ReduceSettings *)op->settings)->command, "reduce", error);
}

static void clear_settings(void *settings) {
    g_strfreev(((ReduceSettings *)settings)->command.argv);
}

static void clear_state(void *state) {
    g_clear_pointer(&((ReduceState *)state)->entries, g_array_unref);
}

// A thought that code has made of those entries, or of nothing.
static Thought *add_result(Job *job, const GArray *entries, const char *text, const char *answer,
                           Scope *scope) {
    Search *search = job->run->search;
    Thought *result = thought_new(KIND_ANSWER, text, NULL);
    GArray *sources = sources_new();
    for (guint i = 0; i < entries->len; i++) {
        const ReduceEntry *entry = &g_array_index(entries, ReduceEntry, i);
        if (!i || entry->thought != entry[-1].thought)
            thought_add_parent(result, entry->thought);
        g_array_append_vals(sources, entry->sources->data, entry->sources->len);
    }
    if (!entries->len)
        thought_add_parent(result, job->list_input->pdata[0]);
    result->answer = g_strdup(answer);
    result->scope = g_strdup(scope_name(scope));
    findings_set(job->run->findings, result, sources);
    return search_add(search, result, NULL, 0);
}

// With nothing to merge there is a result, such as 0, only if some part has said that it has
// nothing.
static void finish_with(Job *job, const GArray *entries, const char *text, const char *answer) {
    g_autoptr(GPtrArray) output = g_ptr_array_new();
    Scope *scope = scope_of_all(job->run->scopes, job->list_input);
    if (answer && scope && (entries->len || job->parent->has_consumed))
        g_ptr_array_add(output, add_result(job, entries, text ? text : answer, answer, scope));
    job_finish(job, output);
}

// With `common`, the entries are figures, to take in that unit.
static char *merge(const Job *job, const GArray *entries, const CommonUnit *common) {
    g_autoptr(json_t) values = json_array();
    g_autoptr(json_t) repeats = json_array();
    for (guint i = 0; i < entries->len; i++) {
        const ReduceEntry *entry = &g_array_index(entries, ReduceEntry, i);
        if (entry->figure.is_summed_up)
            continue;
        g_autofree char *number = common ? common_unit_spell(common, &entry->figure) : NULL;
        json_array_append_new(entry_is_in_overlap(job, entry) ? repeats : values,
                              number ? json_string(number) : json_incref(entry->value));
    }
    g_autofree char *answer = reducer_merge(reducer_of(job), values, repeats);
    const AnswerReader *reader = &job->run->search->task->answer.reader;
    char *spelt = answer && answer_is_read_by_rules(reader) ? answer_read(reader, answer) : NULL;
    return spelt ? spelt : g_steal_pointer(&answer);
}

static void merge_in_code(Job *job, const GArray *entries) {
    g_autofree char *answer = merge(job, entries, NULL);
    finish_with(job, entries, NULL, answer);
}

static void total(Job *job, const GArray *entries) {
    g_autoptr(GPtrArray) figures = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++)
        g_ptr_array_add(figures, &g_array_index(entries, ReduceEntry, i).figure);
    g_autofree char *question = entries_question(job);
    CommonUnit common = common_unit_find(figures, question, !job->run->search->spec.is_automatic);
    g_autofree char *error = common.error;
    g_autofree char *number = error ? NULL : merge(job, entries, &common);
    g_autofree char *measure =
        number && common.unit.kind ? amount_spell_with_unit(number, &common.unit) : NULL;
    if (measure && common.needs_its_unit &&
        job->run->search->task->answer.reader.type == ANSWER_NUMBER)
        error = g_strdup_printf("%s is no bare number; ask for it in that unit", measure);
    for (guint i = 0; error && i < entries->len; i++)
        mark_consumed(job, g_array_index(entries, ReduceEntry, i).thought, NULL);
    if (!job->run->merge_error)
        job->run->merge_error = g_strdup(error);
    finish_with(job, entries, measure, error ? NULL : common.needs_its_unit ? measure : number);
}

static char *passage_of(const Job *job, const SourceRange *source) {
    const char *text = json_text_at(job->run->search->problem->fields, source->field);
    return g_strndup(text + source->range.from, source->range.to - source->range.from);
}

// What the input itself says, for a model that is to choose between answers.
static char *evidence(const Job *job, const GArray *voters, const char *answer) {
    enum { MOST_QUOTED = 2 };
    Slice slice = scope_slice(scopes_whole(job->run->scopes), NULL);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(voters->len, MOST_QUOTED); i++) {
        const GArray *sources = g_array_index(voters, ReduceEntry, i).sources;
        for (guint j = 0; j < MIN(sources->len, MOST_QUOTED); j++) {
            const SourceRange *source = &g_array_index(sources, SourceRange, j);
            g_autofree char *passage = passage_of(job, source);
            g_autofree char *line = text_squeezed(passage);
            g_autofree char *lead =
                source->field == slice.field ? slice_lead(slice, source->range.from) : NULL;
            g_string_append_printf(text, "%sQuote: %s\n", lead ? lead : "", line);
        }
    }
    g_string_append_printf(text, "Answer: %s", answer);
    return g_string_free(text, FALSE);
}

// An answer that has more than half of the votes wins. Otherwise each goes on, with its passages.
static void vote(Job *job, const GArray *entries) {
    Search *search = job->run->search;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) group_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GArray *winners = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const ReduceEntry *entry = &g_array_index(entries, ReduceEntry, i);
        char *key = finding_key(&search->task->answer.reader, json_string_value(entry->value));
        GArray *group = g_hash_table_lookup(group_of, key);
        if (!group)
            g_ptr_array_add(groups, group = g_array_new(FALSE, FALSE, sizeof(ReduceEntry)));
        g_hash_table_insert(group_of, key, group);
        winners = g_array_append_val(group, *entry)->len * 2 > entries->len ? group : winners;
        mark_consumed(job, entry->thought, NULL);
    }
    g_autoptr(GPtrArray) output = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];
        const ReduceEntry *first = (ReduceEntry *)group->data;
        if (winners && group != winners)
            continue;
        g_autofree char *text = evidence(job, group, json_string_value(first->value));
        Thought *result = add_result(job, group, text, json_string_value(first->value),
                                     winners ? scope_of_all(job->run->scopes, job->list_input)
                                             : scope_of(job->run->scopes, first->thought));
        result->scores.votes = group->len;
        g_ptr_array_add(output, result);
    }
    job_finish(job, output);
}

// No part sees the figures of the others, so its average or its largest is not that of the text.
// Unless the user has named the graph, only a passage that states one can answer for it.
static void vote_among_answers(Job *job, const GArray *entries) {
    g_autofree char *question = entries_question(job);
    bool compares = job->run->search->spec.is_automatic && question_compares_figures(question);
    g_autoptr(GArray) stated = g_array_new(FALSE, FALSE, sizeof(ReduceEntry));
    bool has_figures = false;
    for (guint i = 0; compares && i < entries->len; i++) {
        const ReduceEntry *entry = &g_array_index(entries, ReduceEntry, i);
        bool is_stated = !entry->thought->scope;
        has_figures |= strpbrk(json_string_value(entry->value), "0123456789") != NULL;
        for (guint j = 0; j < entry->sources->len; j++) {
            g_autofree char *passage =
                passage_of(job, &g_array_index(entry->sources, SourceRange, j));
            has_figures |= strpbrk(passage, "0123456789") != NULL;
            is_stated |= question_is_met_by(question, passage);
        }
        if (is_stated)
            g_array_append_val(stated, *entry);
        else
            mark_consumed(job, entry->thought, NULL);
    }
    if (has_figures && !stated->len && !job->run->merge_error)
        job->run->merge_error =
            g_strdup("the question compares or averages figures, which "
                     "no part can do for the whole text, and no passage states the result; "
                     "-s got:graph=list gathers them, and -s got:graph=find takes one");
    vote(job, has_figures ? stated : entries);
}

static void read_command(Job *job) {
    const ReduceSettings *reduce = job->op->settings;
    ReduceState *state = job->state;
    Search *search = job->run->search;
    g_autoptr(GError) error = NULL;
    const SubprocessResult *result =
        scheduler_wait_for_command(search->calls, state->command, &error);
    g_autofree char *command = g_strjoinv(" ", reduce->command.argv);
    g_autofree char *answer = result ? text_trimmed(result->output) : NULL;
    g_autofree char *errors = result ? text_trimmed(result->errors) : NULL;
    if (result && result->timed_out)
        fail(&error, ERROR_CHECK, "the reduce command `%s` timed out after %g s", command,
             search->task->checks.timeout);
    else if (result && result->status)
        fail(&error, ERROR_CHECK, "the reduce command `%s` %s %d%s%s", command,
             result->status < 0 ? "died of signal" : "exited with", ABS(result->status),
             *errors ? ":\n" : "", errors);
    else if (result && subprocess_output_is_cut(result->output))
        fail(&error, ERROR_CHECK, "the reduce command `%s` printed more than the limit of %d KiB",
             command, LIMIT_CHECK_OUTPUT_BYTES >> 10);
    search_note_error(search, error);
    finish_with(job, state->entries, NULL, error || text_is_blank(answer) ? NULL : answer);
}

static void start_command(Job *job, GArray *entries) {
    const ReduceSettings *reduce = job->op->settings;
    ReduceState *state = job->state;
    Search *search = job->run->search;
    Scope *scope = scope_of_all(job->run->scopes, job->list_input);
    if (!scope || (!entries->len && !job->parent->has_consumed)) {
        finish_with(job, entries, NULL, NULL);
        return;
    }
    json_t *answers = json_array();
    for (guint i = 0; i < entries->len; i++)
        if (!entry_is_in_overlap(job, &g_array_index(entries, ReduceEntry, i)))
            json_array_append(answers, g_array_index(entries, ReduceEntry, i).value);
    g_autoptr(json_t) request =
        json_pack("{sOso}", "input", problem_as_json(scope_problem(scope)), "answers", answers);
    g_autofree char *line = json_to_text(request, JSON_ENSURE_ASCII);
    state->entries = g_array_ref(entries);
    Subprocess *command = task_subprocess(search->task, &reduce->command, line);
    command->question = g_steal_pointer(&line);
    state->command = scheduler_command(search->calls, command);
    job_after_future(job, read_command, state->command);
}

static void start(Job *job) {
    g_autoptr(GArray) all = entries_gather(job);
    g_autoptr(GArray) entries = entries_filter(job, all);
    if (reducer_of(job) == REDUCE_COMMAND)
        start_command(job, entries);
    else if (reducer_of(job) == REDUCE_VOTE)
        vote_among_answers(job, entries);
    else if (job->op->traits & OP_TOTALS)
        total(job, entries);
    else
        merge_in_code(job, entries);
}

static void estimate(FlowWalk *walk, const Op *op, const GArray *input, GArray *output) {
    const ReduceSettings *reduce = op->settings;
    if (input->len && reduce->reducer != REDUCE_VOTE)
        flow_add(output, flow_scope(input), 1);
    else
        flow_append(output, input);
}

static void describe(GString *line, const Op *op, const Spec *spec) {
    const ReduceSettings *reduce = op->settings;
    g_string_append_printf(line, "merge in code, by %s",
                           reduce->command.argv ? reduce->command.argv[0]
                                                : reducer_names[reduce->reducer]);
}

const Operation reduce_operation = {"reduce",
                                    parse,
                                    start,
                                    estimate,
                                    describe,
                                    .settings_size = sizeof(ReduceSettings),
                                    .state_size = sizeof(ReduceState),
                                    .clear_settings = clear_settings,
                                    .clear_state = clear_state,
                                    .check = check};
