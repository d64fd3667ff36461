#include "strategy/generate.h"

#include "base/text.h"
#include "task/prose.h"

#include <string.h>

char *state_steps(const Thought *thought) {
    g_autoptr(GPtrArray) path = thought_path(thought);
    GString *steps = g_string_new(NULL);
    for (guint i = 0; i < path->len; i++)
        g_string_append_printf(steps, "%s%s", i ? "\n" : "", ((Thought *)path->pdata[i])->text);
    return g_string_free(steps, FALSE);
}

const char *state_text(const Thought *thought) {
    return thought->state ? thought->state : thought->text;
}

Ask *generate_start(Search *search, const Thought *parent) {
    const Spec *spec = &search->spec;
    guint k = spec_count(spec, KEY_K);
    PromptId prompt =
        spec->values[KEY_GENERATE] == GENERATE_SAMPLE ? PROMPT_SAMPLE : PROMPT_PROPOSE;
    if (parent->hops >= spec_count(spec, KEY_DEPTH))
        prompt = PROMPT_CONCLUDE;
    g_autofree char *steps = state_steps(parent);
    g_autofree char *most = text_from_number(k);
    Bindings bindings = {.steps = steps, .state = state_text(parent), .k = most};
    Request *request = search_request(search, prompt, &bindings, prompt == PROMPT_SAMPLE ? k : 1);
    if (spec->values[KEY_GRAMMAR]) {
        request->want = WANT_LINES;
        request->choices = search->task->rules->legal_steps(parent->state);
        request->lines = prompt == PROMPT_SAMPLE ? 1 : MIN(k, g_strv_length(request->choices));
    }
    return search_ask(search, prompt, request, "");
}

typedef struct {
    Search *search;
    Thought *parent;
    GArray *children;
    guint sample;
    guint *dropped;
} Reading;

static void add_child(const Reading *reading, Thought *thought) {
    g_array_append_val(reading->children, ((Child){thought, reading->sample}));
}

static char *compose_answer(const Search *search, const Thought *last) {
    g_autofree char *joined = state_steps(last);
    g_auto(GStrv) steps = g_strsplit(joined, "\n", -1);
    return search->task->rules->compose(search->problem->start, (const char *const *)steps);
}

// NULL when the rules see no step in the line.
static Thought *read_line(const Reading *reading, const char *line) {
    const Rules *rules = reading->search->task->rules;
    g_autofree char *marked = rules ? NULL : prose_marked_answer(line);
    if (prose_is_answer_line(line) || !text_is_blank(marked))
        return search_read_answer(reading->search, line, reading->parent);
    if (!rules)
        return thought_new(KIND_STEP, line, reading->parent);
    g_auto(Move) move = rules->move(reading->parent->state, line);
    if (move.kind == MOVE_NONE)
        return NULL;
    Thought *thought = thought_new(move.last ? KIND_ANSWER : KIND_STEP,
                                   move.text ? move.text : line, reading->parent);
    thought->state = g_steal_pointer(&move.state);
    if (move.kind == MOVE_ILLEGAL)
        thought_mark(thought, THOUGHT_INVALID, move.reason);
    else if (move.last)
        thought->answer = compose_answer(reading->search, thought);
    return thought;
}

// Reads up to `most` usable steps, one a line. Repeats and illegal ones do not count towards it.
static void read_lines(const Reading *reading, const char *text, guint most, bool only_first) {
    g_auto(Items) items = prose_items(text, reading->search->task->rules != NULL);
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    guint taken = 0;
    *reading->dropped += items.dropped;
    for (char **line = items.lines; *line; line++) {
        // A model caught in a loop must not flood the graph.
        bool full =
            g_hash_table_size(distinct) >= most || taken >= (only_first ? 1 : 4 * most + 16);
        Thought *thought = full ? NULL : read_line(reading, *line);
        if (!thought) {
            ++*reading->dropped;
            continue;
        }
        taken++;
        if (thought->status == THOUGHT_KEPT)
            g_hash_table_add(distinct, (char *)state_text(thought));
        add_child(reading, thought);
    }
}

// Without rules a sampled step may be a whole paragraph, and one that holds an answer is final.
static void read_free_step(const Reading *reading, const char *text) {
    g_autofree char *bare = prose_bare(text);
    g_autofree char *answer = prose_marked_answer(bare);
    g_autofree char *step = answer ? NULL : prose_single_item(text);
    if (answer)
        add_child(reading, search_read_answer(reading->search, text, reading->parent));
    else if (*step)
        add_child(reading, thought_new(KIND_STEP, step, reading->parent));
}

static void read_sample(const Reading *reading, const Ask *ask) {
    const Sample *sample = &ask->reply->samples[reading->sample];
    Search *search = reading->search;
    guint before = reading->children->len;
    // The complete lines of a reply that was cut off are as good as any.
    g_autofree char *text = NULL;
    bool by_line =
        ask->prompt == PROMPT_PROPOSE || (ask->prompt == PROMPT_SAMPLE && search->task->rules);
    if (sample->finish == FINISH_STOP)
        text = g_strdup(sample->text);
    else if (sample->finish == FINISH_LENGTH && by_line && strchr(sample->text, '\n'))
        text = g_strndup(sample->text, (gsize)(strrchr(sample->text, '\n') - sample->text));

    if (text && by_line)
        read_lines(reading, text, spec_count(&search->spec, KEY_K), ask->prompt == PROMPT_SAMPLE);
    else if (text && ask->prompt == PROMPT_CONCLUDE)
        add_child(reading, search_read_answer(search, text, reading->parent));
    else if (text)
        read_free_step(reading, text);

    Thought *unusable = search_unusable(ask, reading->sample, KIND_STEP, reading->parent);
    if (!unusable && text && reading->children->len == before) {
        unusable = thought_new(KIND_STEP, text, reading->parent);
        thought_mark(unusable, THOUGHT_UNREADABLE,
                     text_is_blank(text) ? "the reply is empty" : "the reply holds no step");
    }
    if (unusable)
        add_child(reading, unusable);
}

GArray *generate_read(Search *search, Ask *ask, Thought *parent, guint *dropped) {
    const Reply *reply = search_wait(search, ask);
    GArray *children = g_array_new(FALSE, FALSE, sizeof(Child));
    for (guint i = 0; i < reply->count; i++)
        read_sample(&(Reading){search, parent, children, i, dropped}, ask);
    return children;
}
