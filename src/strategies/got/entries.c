#include "strategies/got/entries.h"

#include "base/text.h"
#include "strategies/got/reducers.h"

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

GArray *entries_gather(Job *job) {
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
                job_settle(job, sample,
                           own ? "it found nothing" : "another sample stands for its part");
        }
    }
    return all;
}

bool entry_is_on_seam(const Job *job, const Entry *entry) {
    return g_hash_table_contains(job->board->seams, scope_of(job->board->scopes, entry->thought));
}

// Once some quotation has been found, an invented one counts for nothing, and in a vote neither
// does an answer without one. Unless seams see to it, a passage that two parts quote counts once.
GArray *entries_sift(Job *job, const GArray *all) {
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
            job_settle(job, entry->thought, NULL);
        else
            g_array_append_val(kept, *entry);
    }
    if (invented)
        json_append_printf(job->board->search->warnings,
                           "left out %u answer%s whose quotation is not in the text", invented,
                           text_plural(invented));
    return kept;
}
