// `drop` and `reduce`: code does the merging. A part that failed has no thought here, so it stays
// missing, and is never taken for one that found nothing.
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "search/answers.h"
#include "strategies/got/operations.h"
#include "strategies/got/reducers.h"

#include <string.h>

static void settle(const Job *job, Thought *thought, const char *reason) {
    g_hash_table_add(job->board->settled, thought);
    if (thought->status == THOUGHT_KEPT)
        thought_mark(thought, THOUGHT_PRUNED, thought->reason ? NULL : reason);
}

void op_drop(Job *job) {
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (guint i = 0; i < job->input->len; i++) {
        if (thought_is_empty(job->board->findings, job->input->pdata[i]))
            settle(job, job->input->pdata[i], "it found nothing");
        else
            g_ptr_array_add(left, job->input->pdata[i]);
    }
    job_finish(job, left);
}

// One finding, with what the reducer has read from it.
typedef struct {
    Thought *thought;
    const Finding *finding;
    json_t *value;
} Entry;

static void entry_clear(Entry *entry) {
    json_decref(entry->value);
}

static GArray *entries_new(void) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, (GDestroyNotify)entry_clear);
    return entries;
}

// NULL, with the thought marked, if any of its findings cannot be read.
static GArray *read_entries(const Job *job, Thought *thought) {
    Findings *findings = job->board->findings;
    const GArray *list = findings_of(findings, thought);
    g_autoptr(GArray) entries = list ? entries_new() : NULL;
    for (guint i = 0; list && i < list->len; i++) {
        const Finding *finding = &g_array_index(list, Finding, i);
        g_autofree char *answer =
            thought->made_by ? finding_answer(findings, finding) : g_strdup(thought->answer);
        Entry entry = {thought, finding, reducer_read(job->op->reducer, finding->text, answer)};
        if (!entry.value) {
            g_autofree char *reason =
                g_strdup_printf("its answer is not %s", reducer_wants(job->op->reducer));
            thought_mark(thought, THOUGHT_UNREADABLE, reason);
            return NULL;
        }
        g_array_append_val(entries, entry);
    }
    return g_steal_pointer(&entries);
}

static char *what_they_say(const GArray *entries) {
    GString *said = g_string_new(NULL);
    for (guint i = 0; i < entries->len; i++)
        json_append_to(said, g_array_index(entries, Entry, i).value, JSON_ENCODE_ANY);
    return g_string_free(said, FALSE);
}

// A part counts once, however many samples it has: by the reply that most of them give.
static Thought *commonest_reply(const Job *job, const GPtrArray *samples) {
    g_autoptr(json_t) votes = json_object();
    Thought *winner = NULL;
    gint64 most = 0;
    for (guint i = 0; i < samples->len; i++) {
        g_autoptr(GArray) entries = read_entries(job, samples->pdata[i]);
        g_autofree char *said = entries ? what_they_say(entries) : NULL;
        gint64 count = said ? json_count_at(votes, said) + 1 : 0;
        if (said)
            json_object_set_new(votes, said, json_integer(count));
        winner = count > most ? samples->pdata[i] : winner;
        most = MAX(most, count);
    }
    return winner;
}

static GArray *gather_entries(const Job *job) {
    g_autoptr(GPtrArray) groups = thoughts_by_scope(job->input);
    GArray *all = entries_new();
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *samples = groups->pdata[i];
        Thought *winner = commonest_reply(job, samples);
        bool all_count = job->op->reducer == REDUCE_VOTE;
        for (guint j = 0; winner && j < samples->len; j++) {
            Thought *sample = samples->pdata[j];
            g_autoptr(GArray) own =
                all_count || sample == winner ? read_entries(job, sample) : NULL;
            for (guint k = 0; own && k < own->len; k++)
                json_incref(g_array_index(own, Entry, k).value);
            if (own && own->len)
                g_array_append_vals(all, own->data, own->len);
            else if (findings_of(job->board->findings, sample))
                settle(job, sample,
                       own ? "it found nothing" : "another sample stands for its part");
        }
    }
    return all;
}

static bool is_on_seam(const Job *job, const Entry *entry) {
    return g_hash_table_contains(job->board->seams, scope_of(job->board->scopes, entry->thought));
}

// Once some quotation has been found, an invented one counts for nothing, and in a vote neither
// does an answer without one. Unless seams see to it, a passage that two parts quote counts once.
static GArray *sift(const Job *job, const GArray *all) {
    bool has_source = false;
    for (guint i = 0; i < all->len; i++)
        has_source |= g_array_index(all, Entry, i).finding->sources->len > 0;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool is_vote = job->op->reducer == REDUCE_VOTE;
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(Entry));
    guint invented = 0;
    for (guint i = 0; i < all->len; i++) {
        const Entry *entry = &g_array_index(all, Entry, i);
        const GArray *sources = entry->finding->sources;
        g_autofree char *said = json_to_text(entry->value, JSON_ENCODE_ANY);
        bool is_left_out =
            has_source && (is_vote ? !sources->len : finding_is_invented(entry->finding));
        bool is_twin =
            sources->len && !g_hash_table_size(job->board->seams) &&
            !g_hash_table_add(
                seen, g_strdup_printf("%zu %s", ((Source *)sources->data)->range.from, said));
        invented += is_left_out && !is_vote;
        if (is_left_out || is_twin)
            g_hash_table_add(job->board->settled, entry->thought);
        else
            g_array_append_val(kept, *entry);
    }
    if (invented)
        json_append_printf(job->board->search->warnings,
                           "left out %u answer%s whose quotation is not in the text", invented,
                           text_plural(invented));
    return kept;
}

static Scope *scope_of_all(const Job *job, const GPtrArray *thoughts) {
    Scope *scope = NULL;
    for (guint i = 0; i < thoughts->len; i++)
        scope = scope_join(scope, scope_of(job->board->scopes, thoughts->pdata[i]));
    return scope;
}

// A thought that code has made of those entries, or of nothing.
static Thought *add_result(Job *job, const GArray *entries, const char *text, const char *answer,
                           Scope *scope) {
    Search *search = job->board->search;
    Thought *result = thought_new(KIND_ANSWER, text, NULL);
    GArray *sources = sources_new();
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (!i || entry->thought != entry[-1].thought)
            thought_add_parent(result, entry->thought);
        g_array_append_vals(sources, entry->finding->sources->data, entry->finding->sources->len);
    }
    if (!entries->len)
        thought_add_parent(result, job->origin->pdata[0]);
    result->answer = g_strdup(answer);
    result->scope = g_strdup(scope_name(scope));
    job_claim_thoughts(job, search_add(search, result, NULL, 0)->id);
    findings_set(job->board->findings, result, sources);
    return result;
}

static bool is_settled_within(const Job *job, const Scope *scope) {
    Range range = scope_slice(scope, NULL).range;
    GHashTableIter each;
    g_hash_table_iter_init(&each, job->board->settled);
    for (void *thought; g_hash_table_iter_next(&each, &thought, NULL);) {
        Range own = scope_slice(scope_of(job->board->scopes, thought), NULL).range;
        if (!scope_name(scope) || (own.from >= range.from && own.to <= range.to))
            return true;
    }
    return false;
}

// With nothing to merge there is a result, such as 0, only if some part has said that it has
// nothing.
static void finish_with(Job *job, const GArray *entries, const char *answer) {
    g_autoptr(GPtrArray) output = g_ptr_array_new();
    Scope *scope = scope_of_all(job, job->origin);
    if (answer && scope && (entries->len || is_settled_within(job, scope)))
        g_ptr_array_add(output, add_result(job, entries, answer, answer, scope));
    job_finish(job, output);
}

static void merge_in_code(Job *job, const GArray *entries) {
    g_autoptr(json_t) values = json_array();
    g_autoptr(json_t) repeats = json_array();
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        json_array_append(is_on_seam(job, entry) ? repeats : values, entry->value);
    }
    g_autofree char *answer = reducer_merge(job->op->reducer, values, repeats);
    const AnswerReader *reader = &job->board->search->task->reader;
    g_autofree char *spelt =
        answer && answer_is_read_by_rules(reader) ? answer_read(reader, answer) : NULL;
    finish_with(job, entries, spelt ? spelt : answer);
}

// What the input itself says, for a model that is to settle between answers.
static char *evidence(const Job *job, const GArray *voters, const char *answer) {
    enum { MOST_QUOTED = 2 };
    const json_t *fields = job->board->search->problem->fields;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(voters->len, MOST_QUOTED); i++) {
        const GArray *sources = g_array_index(voters, Entry, i).finding->sources;
        for (guint j = 0; j < MIN(sources->len, MOST_QUOTED); j++) {
            const Source *source = &g_array_index(sources, Source, j);
            g_autofree char *passage =
                g_strndup(json_text_at(fields, source->field) + source->range.from,
                          source->range.to - source->range.from);
            g_autofree char *line = text_squeezed(passage);
            g_string_append_printf(text, "Quote: %s\n", line);
        }
    }
    g_string_append_printf(text, "Answer: %s", answer);
    return g_string_free(text, FALSE);
}

// An answer that has more than half of the votes wins. Otherwise each goes on, with its passages.
static void vote(Job *job, const GArray *entries) {
    Search *search = job->board->search;
    g_autoptr(GPtrArray) camps = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) camp_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GArray *winners = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        char *key = answer_key(&search->task->reader, json_string_value(entry->value));
        GArray *camp = g_hash_table_lookup(camp_of, key);
        if (!camp)
            g_ptr_array_add(camps, camp = g_array_new(FALSE, FALSE, sizeof(Entry)));
        g_hash_table_insert(camp_of, key, camp);
        winners = g_array_append_val(camp, *entry)->len * 2 > entries->len ? camp : winners;
        g_hash_table_add(job->board->settled, entry->thought);
    }
    g_autoptr(GPtrArray) output = g_ptr_array_new();
    for (guint i = 0; i < camps->len; i++) {
        const GArray *camp = camps->pdata[i];
        const Entry *first = (Entry *)camp->data;
        if (winners && camp != winners)
            continue;
        g_autofree char *text = evidence(job, camp, json_string_value(first->value));
        Thought *result = add_result(job, camp, text, json_string_value(first->value),
                                     winners ? scope_of_all(job, job->origin)
                                             : scope_of(job->board->scopes, first->thought));
        result->scores.votes = camp->len;
        g_ptr_array_add(output, result);
    }
    job_finish(job, output);
}

static void read_command(Job *job) {
    Search *search = job->board->search;
    g_autoptr(GError) error = NULL;
    const SubprocessResult *result =
        scheduler_wait_for_command(search->calls, job->command, &error);
    g_autofree char *command = g_strjoinv(" ", job->op->command.argv);
    g_autofree char *answer = result ? text_trimmed(result->output) : NULL;
    g_autofree char *errors = result ? text_trimmed(result->errors) : NULL;
    if (result && result->timed_out)
        fail(&error, ERROR_CHECK, "the reduce command `%s` timed out after %g s", command,
             search->task->check_timeout);
    else if (result && result->status)
        fail(&error, ERROR_CHECK, "the reduce command `%s` %s %d%s%s", command,
             result->status < 0 ? "died of signal" : "exited with", ABS(result->status),
             *errors ? ":\n" : "", errors);
    else if (result && strlen(result->output) >= LIMIT_CHECK_OUTPUT_BYTES)
        fail(&error, ERROR_CHECK, "the reduce command `%s` printed more than the limit of %d KiB",
             command, LIMIT_CHECK_OUTPUT_BYTES >> 10);
    search_note_error(search, error);
    finish_with(job, job->entries, error || text_is_blank(answer) ? NULL : answer);
}

static void start_command(Job *job, GArray *entries) {
    Search *search = job->board->search;
    Scope *scope = scope_of_all(job, job->origin);
    if (!scope || (!entries->len && !is_settled_within(job, scope))) {
        finish_with(job, entries, NULL);
        return;
    }
    json_t *answers = json_array();
    for (guint i = 0; i < entries->len; i++)
        if (!is_on_seam(job, &g_array_index(entries, Entry, i)))
            json_array_append(answers, g_array_index(entries, Entry, i).value);
    g_autoptr(json_t) request =
        json_pack("{sOso}", "input", problem_as_json(scope_problem(scope)), "answers", answers);
    g_autofree char *line = json_to_text(request, JSON_ENSURE_ASCII);
    job->entries = g_array_ref(entries);
    Subprocess *command = task_subprocess(search->task, &job->op->command, line);
    command->question = g_steal_pointer(&line);
    job->command = scheduler_command(search->calls, command);
    job_after_future(job, read_command, job->command);
}

void op_reduce(Job *job) {
    g_autoptr(GArray) all = gather_entries(job);
    g_autoptr(GArray) entries = sift(job, all);
    if (job->op->reducer == REDUCE_COMMAND)
        start_command(job, entries);
    else if (job->op->reducer == REDUCE_VOTE)
        vote(job, entries);
    else
        merge_in_code(job, entries);
}
