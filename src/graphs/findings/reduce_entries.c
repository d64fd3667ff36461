// Reads the thoughts that a `reduce` is given into entries, and leaves out those that must not
// count.
#include "graphs/findings/reducing.h"

#include "base/text.h"

#include <string.h>

enum { LONGEST_QUESTION = 1000 }; // in bytes

Reducer reducer_of(const Job *job) {
    return ((const ReduceSettings *)job->op->settings)->reducer;
}

char *entries_question(const Job *job) {
    const Problem *problem = job->run->search->problem;
    g_autofree char *others = scope_other_fields(scopes_whole(job->run->scopes));
    Slice slice = scope_slice(scopes_whole(job->run->scopes), NULL);
    g_auto(GStrv) names = task_field_names(problem->task);
    // The question comes first, and may be the longest field.
    bool may_be_question = slice.range.to < LONGEST_QUESTION &&
                           (!*others || slice.field == task_find_field(problem->task, *names));
    return g_strjoin("\n", others, may_be_question ? slice.text : "", problem->task->description,
                     NULL);
}

// The findings of a reply, each placed in that slice. NULL, with the error, if one cannot be.
static GArray *place_entries(const Job *job, const char *reply, Slice slice, bool is_sifted,
                             char **error) {
    g_auto(QuoteLookup) lookup = quote_lookup_new(slice, is_sifted);
    if (!(job->op->traits & OP_TOTALS))
        return list_items_read(reply, &lookup, error);
    g_autofree char *question = entries_question(job);
    g_autoptr(GArray) figures = figures_read(reply, &lookup, question, error);
    GArray *entries = figures ? entries_new() : NULL;
    for (guint i = 0; figures && i < figures->len; i++) {
        const Figure *figure = &g_array_index(figures, Figure, i);
        g_autofree char *number = amount_spell(&figure->amount, NULL);
        Range place = figure->is_in_text ? figure->amount.numeral : figure->passage;
        Range cited = figure->passage.to || !is_sifted ? figure->passage : slice.range;
        while (cited.to > cited.from && g_ascii_isspace(slice.text[cited.to - 1]))
            cited.to--;
        ReduceEntry entry = entry_at(&slice, cited, place, json_string(number));
        entry.figure = *figure;
        g_array_append_val(entries, entry);
    }
    return entries;
}

static GArray *read_one_by_one(const Job *job, Thought *thought) {
    const Search *search = job->run->search;
    Scope *scope = scope_of(job->run->scopes, thought);
    g_autoptr(GPtrArray) sentences = graph_sifts(&search->spec) ? scope_sentences(scope) : NULL;
    g_autofree char *error = NULL;
    GArray *entries = place_entries(job, thought->text, scope_slice(scope, NULL),
                                    sentences && sentences->len == 1, &error);
    g_autoptr(GArray) others = scope_other_slices(scope);
    for (guint i = 0; !entries && i < others->len; i++) {
        g_autofree char *other_error = NULL;
        entries =
            place_entries(job, thought->text, g_array_index(others, Slice, i), false, &other_error);
    }
    if (!entries)
        thought_mark(thought, THOUGHT_UNREADABLE, error);
    return entries;
}

// A number that code has made has its unit in its text.
static json_t *read_made_number(const Thought *thought, Figure *figure) {
    if (!amount_of_answer(thought->text, &figure->amount) &&
        !amount_of_answer(thought->answer, &figure->amount))
        return NULL;
    figure->amount.lone_mark = '\0';
    figure->amount.doubt = NULL;
    g_autofree char *number = amount_spell(&figure->amount, NULL);
    return json_string(number);
}

static const char *unreadable_reason(Reducer reducer) {
    return reducer <= REDUCE_MAX      ? "its answer is not a number"
           : reducer == REDUCE_UNION  ? "its answer is not a list"
           : reducer == REDUCE_COUNTS ? "its answer is not an object of counts"
                                      : "its answer is not readable";
}

// NULL, with the thought marked, if any of its findings cannot be read.
static GArray *read_entries(const Job *job, Thought *thought) {
    Findings *findings = job->run->findings;
    const GArray *list = findings_of(findings, thought);
    if (list && list->len && thought->made_by && (job->op->traits & OP_ITEMISES))
        return read_one_by_one(job, thought);
    g_autoptr(GArray) entries = list ? entries_new() : NULL;
    for (guint i = 0; list && i < list->len; i++) {
        const Finding *finding = &g_array_index(list, Finding, i);
        g_autofree char *answer =
            thought->made_by ? finding_answer(findings, finding) : g_strdup(thought->answer);
        ReduceEntry entry = {NULL, g_array_ref(finding->sources),
                             .is_invented = finding_is_invented(finding)};
        entry.value = (job->op->traits & OP_TOTALS)
                          ? read_made_number(thought, &entry.figure)
                          : reducer_read(reducer_of(job), finding->text, answer);
        g_array_append_val(entries, entry);
        if (!entry.value) {
            thought_mark(thought, THOUGHT_UNREADABLE, unreadable_reason(reducer_of(job)));
            return NULL;
        }
    }
    return g_steal_pointer(&entries);
}

static char *what_they_say(const GArray *entries) {
    GString *said = g_string_new(NULL);
    for (guint i = 0; i < entries->len; i++)
        json_append_to(said, g_array_index(entries, ReduceEntry, i).value, JSON_ENCODE_ANY);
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

GArray *entries_gather(Job *job) {
    g_autoptr(GPtrArray) groups = thoughts_by_scope(job->input);
    GArray *all = entries_new();
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *samples = groups->pdata[i];
        Thought *winner = commonest_reply(job, samples);
        bool all_count = reducer_of(job) == REDUCE_VOTE;
        for (guint j = 0; winner && j < samples->len; j++) {
            Thought *sample = samples->pdata[j];
            g_autoptr(GArray) own =
                all_count || sample == winner ? read_entries(job, sample) : NULL;
            for (guint k = 0; own && k < own->len; k++)
                g_array_index(own, ReduceEntry, k).thought = sample;
            if (own && own->len) {
                g_array_append_vals(all, own->data, own->len);
                g_array_set_clear_func(own, NULL); // `all` owns them now
            } else if (findings_of(job->run->findings, sample)) {
                mark_consumed(job, sample,
                              own ? "it found nothing" : "another sample stands for its part");
            }
        }
    }
    return all;
}

bool entry_is_in_overlap(const Job *job, const ReduceEntry *entry) {
    return g_hash_table_contains(job->run->overlaps, scope_of(job->run->scopes, entry->thought));
}

// Whether another part's reply has had words that start or end at the same place.
static bool is_place_taken(GHashTable *owners, const ReduceEntry *entry) {
    bool is_taken = false;
    for (int end = 0; entry->place.to && end < 2; end++) {
        char *key = g_strdup_printf("%s %d %zu", ((SourceRange *)entry->sources->data)->field, end,
                                    end ? entry->place.to : entry->place.from);
        const Thought *owner = g_hash_table_lookup(owners, key);
        is_taken |= owner && owner != entry->thought;
        g_hash_table_insert(owners, key, owner ? (Thought *)owner : entry->thought);
    }
    return is_taken;
}

// Whether the part before has the item from the same passage, in more words or fewer.
static bool is_reworded(const GArray *kept, const ReduceEntry *entry) {
    const SourceRange *own = (SourceRange *)entry->sources->data;
    const Thought *before = NULL;
    for (guint i = kept->len; i-- > 0;) {
        const ReduceEntry *other = &g_array_index(kept, ReduceEntry, i);
        const SourceRange *source = (SourceRange *)other->sources->data;
        if (other->thought == entry->thought)
            continue;
        if (before && other->thought != before)
            break;
        before = other->thought;
        if (other->sources->len && source->field == own->field &&
            source->range.from < own->range.to && own->range.from < source->range.to &&
            !(entry->place.to && other->place.to) &&
            list_items_are_alike(other->value, entry->value))
            return true;
    }
    return false;
}

static bool is_duplicate(const Job *job, GHashTable *seen, const GArray *kept,
                         const ReduceEntry *entry) {
    if (!entry->sources->len || g_hash_table_size(job->run->overlaps))
        return false;
    if (job->op->traits & OP_ITEMISES)
        return is_place_taken(seen, entry) ||
               (!(job->op->traits & OP_TOTALS) && is_reworded(kept, entry));
    g_autofree char *said = json_to_text(entry->value, JSON_ENCODE_ANY);
    return !g_hash_table_add(
        seen, g_strdup_printf("%zu %s", ((SourceRange *)entry->sources->data)->range.from, said));
}

// Once some quotation has been found, an invented one counts for nothing, and in a vote neither
// does an answer without one. Unless overlaps see to it, a passage that two parts quote counts
// once.
GArray *entries_filter(Job *job, const GArray *all) {
    bool has_source = false;
    for (guint i = 0; i < all->len; i++)
        has_source |= g_array_index(all, ReduceEntry, i).sources->len > 0;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool is_vote = reducer_of(job) == REDUCE_VOTE;
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(ReduceEntry));
    guint invented = 0;
    for (guint i = 0; i < all->len; i++) {
        const ReduceEntry *entry = &g_array_index(all, ReduceEntry, i);
        bool is_left_out = has_source && (is_vote ? !entry->sources->len : entry->is_invented);
        invented += is_left_out && !is_vote;
        if (is_duplicate(job, seen, kept, entry) || is_left_out)
            mark_consumed(job, entry->thought, NULL);
        else
            g_array_append_val(kept, *entry);
    }
    job->run->search->report.is_incomplete |= invented > 0;
    if (invented)
        json_append_printf(job->run->search->report.warnings,
                           "left out %u answer%s whose quotation is not in the text", invented,
                           text_plural(invented));
    return kept;
}
