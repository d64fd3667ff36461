// Five answers may agree on a category and word their summary in five ways, so a vote on whole
// objects would find no agreement. Here each top-level field has its own vote. The answer that
// agrees with most of the winning values is the base, and the other winning values are put into it.
// Free text has no vote, and stays as the base has it. If the assembled object does not fit the
// schema, as when one field depends on another, the base stands as it is.
#include "search/field_votes.h"

#include "base/json_exact.h"
#include "base/pattern.h"
#include "read/answers/json_answer.h"
#include "read/answers/text_answer.h"

#include <string.h>

typedef struct {
    GPtrArray *thoughts; // the voters whose answers are objects that fit the schema
    json_t *objects;     // those answers
} FieldVoters;

typedef struct {
    const char *name;
    GStrv keys;   // by voter: equal for equal values
    guint *votes; // by voter: how many have its value
    guint most;   // of those
} FieldVote;

static json_t *parse_answer(const char *answer) {
    g_autofree char *marked = json_mark_numbers(answer, false);
    return json_loads(marked, 0, NULL);
}

// An absent field votes too.
static char *value_key(const json_t *value) {
    if (!value)
        return g_strdup("");
    if (json_is_string(value) && !json_marked_number(value)) {
        g_autofree char *key = text_answer_key(json_string_value(value));
        return g_strconcat("'", key, NULL);
    }
    g_autofree char *text = json_to_exact_text(value, 0);
    return json_answer_key(text);
}

// The words of the longest text in the value.
static guint most_words(const json_t *value) {
    enum { LETTERS_OF_A_WORD = 2 }; // in a script that has no spaces
    guint most = 0;
    const char *name;
    json_t *member;
    for (size_t i = 0; i < json_array_size(value); i++)
        most = MAX(most, most_words(json_array_get(value, i)));
    json_object_foreach((json_t *)value, name, member) {
        most = MAX(most, most_words(member));
    }
    guint wide = 0;
    for (const char *at = json_string_value(value); at && *at; at = g_utf8_next_char(at)) {
        most += *at != ' ' && (at == json_string_value(value) || at[-1] == ' ');
        wide += g_unichar_iswide(g_utf8_get_char(at));
    }
    return most + wide / LETTERS_OF_A_WORD;
}

// A name or a town is a string too, and does have a right value. So a field is free text only where
// the schema leaves it open, and either its name says so or its values are sentences.
static bool is_free_text(const Schema *schema, const FieldVoters *voters, const char *name) {
    enum { WORDS_OF_A_SENTENCE = 5 };
    PATTERN(free_name, "(?i)summar|descri|reason|expla|comment|justif|rationale|remark|reply"
                       "|(?<![a-z])(?:notes?|why|gist|text)(?![a-z])");
    guint texts = 0;
    guint sentences = 0;
    for (guint i = 0; i < voters->thoughts->len; i++) {
        guint words = most_words(json_object_get(json_array_get(voters->objects, i), name));
        texts += words > 0;
        sentences += words >= WORDS_OF_A_SENTENCE;
    }
    return texts && !schema_property_is_closed(schema, name) &&
           (pattern_matches(&free_name, name) || 2 * sentences > texts);
}

static FieldVote count_field(const FieldVoters *voters, const char *name) {
    guint count = voters->thoughts->len;
    FieldVote field = {name, g_new0(char *, count + 1), g_new0(guint, count)};
    g_autoptr(GHashTable) tally = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++) {
        field.keys[i] = value_key(json_object_get(json_array_get(voters->objects, i), name));
        guint votes = GPOINTER_TO_UINT(g_hash_table_lookup(tally, field.keys[i])) + 1;
        g_hash_table_insert(tally, field.keys[i], GUINT_TO_POINTER(votes));
        field.most = MAX(field.most, votes);
    }
    for (guint i = 0; i < count; i++)
        field.votes[i] = GPOINTER_TO_UINT(g_hash_table_lookup(tally, field.keys[i]));
    return field;
}

static void field_clear(FieldVote *field) {
    g_strfreev(field->keys);
    g_free(field->votes);
}

// The voter with the most winning values. Of equals it is the winner of the whole vote, or else the
// first.
static guint find_base(const GArray *fields, guint count, guint winner) {
    guint base = winner;
    g_autofree guint *wins = g_new0(guint, count);
    for (guint i = 0; i < fields->len; i++) {
        const FieldVote *field = &g_array_index(fields, FieldVote, i);
        for (guint voter = 0; voter < count; voter++)
            wins[voter] += field->votes[voter] == field->most;
    }
    for (guint voter = 0; voter < count; voter++)
        base = wins[voter] > wins[base] ? voter : base;
    return base;
}

// A new answer from the base and the winning values; NULL if that is the base's own, or does not
// fit.
static Thought *assemble(Search *search, const FieldVoters *voters, const GArray *fields,
                         guint base) {
    g_autoptr(json_t) object = json_copy(json_array_get(voters->objects, base));
    g_autoptr(GPtrArray) donors = g_ptr_array_new();
    for (guint i = 0; i < fields->len; i++) {
        const FieldVote *field = &g_array_index(fields, FieldVote, i);
        if (field->votes[base] == field->most)
            continue;
        guint donor = 0;
        while (field->votes[donor] != field->most)
            donor++;
        json_t *value = json_object_get(json_array_get(voters->objects, donor), field->name);
        if (value)
            json_object_set(object, field->name, value);
        else
            json_object_del(object, field->name);
        if (!g_ptr_array_find(donors, voters->thoughts->pdata[donor], NULL))
            g_ptr_array_add(donors, voters->thoughts->pdata[donor]);
    }
    g_autofree char *answer = json_to_exact_text(object, 0);
    g_autofree char *misfit = schema_misfit(search->problem->reader.schema, answer);
    if (!donors->len || misfit)
        return NULL;
    Thought *thought = thought_new(KIND_ANSWER, answer, voters->thoughts->pdata[base]);
    for (guint i = 0; i < donors->len; i++)
        thought_add_parent(thought, donors->pdata[i]);
    thought->answer = g_steal_pointer(&answer);
    return search_add(search, thought, NULL, 0);
}

static void report_fields(SearchReport *report, const GArray *fields, guint base,
                          bool is_assembled) {
    g_hash_table_remove_all(report->field_votes);
    report->votes = G_MAXUINT;
    for (guint i = 0; i < fields->len; i++) {
        const FieldVote *field = &g_array_index(fields, FieldVote, i);
        guint votes = is_assembled ? field->most : field->votes[base];
        g_hash_table_insert(report->field_votes, g_strdup(field->name), GUINT_TO_POINTER(votes));
        report->votes = MIN(report->votes, votes);
    }
}

Thought *field_votes_decide(Search *search, const GPtrArray *voters, Thought *winner,
                            bool may_assemble) {
    const Schema *schema = search->problem->reader.schema;
    g_autoptr(GPtrArray) thoughts = g_ptr_array_new();
    g_autoptr(json_t) objects = json_array();
    for (guint i = 0; schema && i < voters->len; i++) {
        Thought *voter = voters->pdata[i];
        g_autofree char *misfit = schema_misfit(schema, voter->answer);
        g_autoptr(json_t) object = misfit ? NULL : parse_answer(voter->answer);
        if (json_is_object(object)) {
            g_ptr_array_add(thoughts, voter);
            json_array_append(objects, object);
        }
    }
    guint base = 0;
    if (!thoughts->len || (!g_ptr_array_find(thoughts, winner, &base) && !may_assemble))
        return winner;
    FieldVoters fitting = {thoughts, objects};
    g_auto(GStrv) names = schema_property_names(schema);
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(FieldVote));
    g_array_set_clear_func(fields, (GDestroyNotify)field_clear);
    for (char **name = names; *name; name++) {
        if (is_free_text(schema, &fitting, *name))
            continue;
        FieldVote field = count_field(&fitting, *name);
        g_array_append_val(fields, field);
    }
    if (!fields->len)
        return winner;
    base = may_assemble ? find_base(fields, thoughts->len, base) : base;
    Thought *assembled = may_assemble ? assemble(search, &fitting, fields, base) : NULL;
    report_fields(&search->report, fields, base, assembled != NULL);
    Thought *chosen = assembled ? assembled : thoughts->pdata[base];
    chosen->merged_into = NULL;
    return chosen;
}
