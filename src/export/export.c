// The runs are read one at a time, and their examples gathered in a set, which drops repeats and
// brings the replies to one prompt together, from whatever run. The lines are then made from that.
#include "export/export.h"

#include "base/error.h"
#include "base/json_exact.h"
#include "base/text.h"
#include "export/examples.h"

enum { PAIRS_A_PROMPT = 16 };

const char *const export_format_names[] = {"sft", "dpo", "kto", "steps", NULL};

typedef struct {
    guint named;    // by the caller, or else in the store
    guint of_task;  // of those
    guint finished; // of those; they are the ones that are read
    guint early;    // of those, the ones with examples that release 0.1 or 0.2 stored
    guint examples; // in all of them, with repeats
    guint lines;    // given so far
    guint sources;  // runs that those lines came from
} ExportCounts;

struct Export {
    ExportFormat format;
    char *task; // may be NULL
    ExampleSet *set;
    TrainingExample ahead; // read from the set, and not yet used
    GQueue pairs;          // json_t: the lines of one prompt that are still to be given
    GByteArray *sources;   // a bit for each run, by its number: a line came from it
    ExportCounts counts;
};

static bool is_wanted(Export *export, const json_t *result) {
    export->counts.named++;
    if (export->task && g_strcmp0(json_text_at(result, "task"), export->task) != 0)
        return false;
    export->counts.of_task++;
    return json_text_at(result, "status") != NULL;
}

// Takes the document.
static bool add_run(Export *export, Store *store, json_t *document, GError **error) {
    g_autoptr(CheckedRun) run = checked_run_new(store, document);
    guint count = 0;
    example_set_begin_run(export->set);
    bool succeeded = export->format == EXPORT_STEPS
                         ? examples_add_paths(run, export->set, &count, error)
                         : examples_add_replies(run, export->set, &count, error);
    export->counts.finished++;
    export->counts.early += count && !run->verified;
    export->counts.examples += count;
    return succeeded;
}

static bool add_all_runs(Export *export, Store *store, GError **error) {
    for (gint64 cursor = 0;;) {
        g_autoptr(json_t) result = store_next_run(store, &cursor, error);
        if (!json_is_object(result))
            return result != NULL;
        if (!is_wanted(export, result))
            continue;
        g_autoptr(GError) failure = NULL;
        json_t *document = store_get_run(store, json_text_at(result, "run"), &failure);
        if (error_is(failure, ERROR_USAGE)) // it has just been deleted
            continue;
        if (failure)
            g_propagate_error(error, g_steal_pointer(&failure));
        if (!document || !add_run(export, store, document, error))
            return false;
    }
}

static bool add_named_runs(Export *export, Store *store, const char *const *prefixes,
                           GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *prefixes; prefixes++) {
        char *id = store_find_run(store, *prefixes, error);
        if (id && !g_hash_table_add(seen, id))
            continue;
        g_autoptr(json_t) document = id ? store_get_run(store, id, error) : NULL;
        if (!document || (is_wanted(export, document) &&
                          !add_run(export, store, g_steal_pointer(&document), error)))
            return false;
    }
    return true;
}

Export *export_new(Store *store, ExportFormat format, const char *const *prefixes, const char *task,
                   GError **error) {
    Export *export = g_new(Export, 1);
    *export =
        (Export){format, g_strdup(task), example_set_new(error), .sources = g_byte_array_new()};
    if (export->set &&
        (!store || (prefixes ? add_named_runs(export, store, prefixes, error)
                             : add_all_runs(export, store, error))) &&
        example_set_next(export->set, &export->ahead, error))
        return export;
    export_free(export);
    return NULL;
}

static void release(void *document) {
    json_decref(document);
}

void export_free(Export *export) {
    if (!export)
        return;
    g_queue_clear_full(&export->pairs, release);
    training_example_clear(&export->ahead);
    example_set_free(export->set);
    g_byte_array_unref(export->sources);
    g_free(export->task);
    g_free(export);
}

static void note_source(Export *export, const TrainingExample *example) {
    guint8 bit = (guint8)(1U << example->run % 8);
    while (export->sources->len <= example->run / 8)
        g_byte_array_append(export->sources, &(guint8){0}, 1);
    export->counts.sources += !(export->sources->data[example->run / 8] & bit);
    export->sources->data[example->run / 8] |= bit;
}

static bool take_example(Export *export, TrainingExample *example, GError **error) {
    *example = export->ahead;
    return example_set_next(export->set, &export->ahead, error);
}

// NULL if the format has no use for the example.
static json_t *line_of(ExportFormat format, const TrainingExample *example) {
    json_t *messages = json_object_get(example->prompt, "messages");
    json_t *tools = json_object_get(example->prompt, "tools");
    if (format == EXPORT_KTO)
        return json_pack("{sO s[O] sb sO*}", "prompt", messages, "completion", example->reply,
                         "label", example->is_right, "tools", tools);
    if (format == EXPORT_STEPS) {
        json_t *line = json_pack("{sO}", "prompt", example->prompt);
        json_object_update(line, example->reply);
        return line;
    }
    if (!example->is_right)
        return NULL;
    json_array_append(messages, example->reply);
    return json_pack("{sO sO*}", "messages", messages, "tools", tools);
}

// Takes all the examples of the next prompt, and queues their pairs. Every reply is used once
// before any is used again, so the bound drops the pairs that add least.
static bool pair_next_prompt(Export *export, GError **error) {
    TrainingExample sides[2][PAIRS_A_PROMPT] = {0}; // the wrong replies, and the right ones
    guint counts[2] = {0};
    bool succeeded = true;
    for (gint64 number = export->ahead.prompt_number;
         succeeded && export->ahead.reply && export->ahead.prompt_number == number;) {
        TrainingExample example;
        succeeded = take_example(export, &example, error);
        if (counts[example.is_right] < PAIRS_A_PROMPT)
            sides[example.is_right][counts[example.is_right]++] = example;
        else
            training_example_clear(&example);
    }
    guint more = MAX(counts[0], counts[1]);
    guint fewer = MIN(counts[0], counts[1]);
    for (guint i = 0; succeeded && fewer && i < MIN(more * fewer, PAIRS_A_PROMPT); i++) {
        guint of_more = i % more;
        guint of_fewer = (of_more + i / more) % fewer;
        const TrainingExample *wrong = &sides[0][counts[0] == more ? of_more : of_fewer];
        const TrainingExample *right = &sides[1][counts[0] == more ? of_fewer : of_more];
        note_source(export, right);
        note_source(export, wrong);
        g_queue_push_tail(&export->pairs,
                          json_pack("{sO s[O] s[O] sO*}", "prompt",
                                    json_object_get(right->prompt, "messages"), "chosen",
                                    right->reply, "rejected", wrong->reply, "tools",
                                    json_object_get(right->prompt, "tools")));
    }
    for (guint side = 0; side < 2; side++)
        for (guint i = 0; i < counts[side]; i++)
            training_example_clear(&sides[side][i]);
    return succeeded;
}

static json_t *next_line(Export *export, GError **error) {
    while (export->format == EXPORT_DPO && !export->pairs.length && export->ahead.reply)
        if (!pair_next_prompt(export, error))
            return NULL;
    if (export->format == EXPORT_DPO)
        return g_queue_pop_head(&export->pairs);
    while (export->ahead.reply) {
        g_auto(TrainingExample) example = {0};
        if (!take_example(export, &example, error))
            return NULL;
        json_t *line = line_of(export->format, &example);
        if (line) {
            note_source(export, &example);
            return line;
        }
    }
    return NULL;
}

char *export_next(Export *export, GError **error) {
    g_autoptr(json_t) line = next_line(export, error);
    export->counts.lines += line != NULL;
    return line ? json_to_exact_text(line, 0) : NULL;
}

static char *why_none(const Export *export) {
    const ExportCounts *counts = &export->counts;
    if (!counts->named)
        return g_strdup("the store holds no run");
    if (!counts->of_task)
        return g_strdup_printf("no run is of the task '%s'; `reckon runs` lists them",
                               export->task);
    if (!counts->finished)
        return g_strdup("no run has finished");
    const char *lack =
        export->format == EXPORT_STEPS
            ? "no step is known to be true or false; that needs a tree search, with a check or a label"
        : !counts->examples
            ? "no reply is known to be right or wrong; that needs an exact check or a label"
        : export->format == EXPORT_SFT
            ? "every checked reply is wrong"
            : "no prompt has both a right and a wrong reply; draw more samples of each";
    return g_strdup_printf("in %u run%s, %s", counts->finished, text_plural(counts->finished),
                           lack);
}

char *export_summary(const Export *export) {
    const ExportCounts *counts = &export->counts;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u line%s from %u run%s", counts->lines, text_plural(counts->lines),
                    counts->sources, text_plural(counts->sources));
    if (!counts->lines) {
        g_autofree char *reason = why_none(export);
        g_string_printf(text, "0 lines: %s", reason);
    } else if (counts->finished > counts->sources) {
        g_string_append_printf(text, ", of %u read", counts->finished);
    }
    if (counts->lines && counts->early)
        g_string_append_printf(
            text,
            "; release 0.1 or 0.2 stored %u of those read, without a task's system text and examples",
            counts->early);
    return g_string_free(text, FALSE);
}
