// Reads each reply as findings: an answer with the passages that it quotes. The quotations are
// looked up in the part that the model was shown, so that an invented one can be told from a
// source.
#include "graphs/findings/findings.h"

#include "base/pattern.h"
#include "base/text.h"
#include "read/answers/answer_span.h"
#include "read/findings/words.h"

#include <string.h>

static void finding_clear(Finding *finding) {
    g_free(finding->text);
    g_strfreev(finding->quotes);
    g_array_unref(finding->sources);
}

Findings *findings_new(Search *search) {
    Findings *findings = g_new(Findings, 1);
    *findings =
        (Findings){search, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    return findings;
}

void findings_free(Findings *findings) {
    if (findings)
        g_hash_table_unref(findings->by_thought);
    g_free(findings);
}

GArray *sources_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(SourceRange));
}

static GArray *start_list(Findings *findings, const Thought *thought) {
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Finding));
    g_array_set_clear_func(list, (GDestroyNotify)finding_clear);
    g_hash_table_insert(findings->by_thought, (Thought *)thought, list);
    return list;
}

char *finding_answer(const Findings *findings, const Finding *finding) {
    AnswerReader reader = findings->search->problem->reader;
    char *answer = answer_read(&reader, finding->text);
    g_autofree char *marked = answer || !graph_has(&findings->search->spec, OP_CONVERTS)
                                  ? NULL
                                  : span_marked(finding->text);
    return marked ? answer_read(&(AnswerReader){ANSWER_TEXT}, finding->text) : answer;
}

char *finding_key(const AnswerReader *reader, const char *answer) {
    PATTERN(ends_in_zero, "^(\\d+\\.\\d+0)\\.?$");
    char *digits = reader->type == ANSWER_TEXT ? pattern_first(&ends_in_zero, answer, 1) : NULL;
    return digits ? digits : answer_key(reader, answer);
}

bool findings_agree(const Findings *findings, const Finding *first, const Finding *second) {
    const AnswerReader *reader = &findings->search->task->answer.reader;
    g_autofree char *one = finding_answer(findings, first);
    g_autofree char *other = finding_answer(findings, second);
    g_autofree char *key = one ? finding_key(reader, one) : NULL;
    g_autofree char *other_key = other ? finding_key(reader, other) : NULL;
    return key && g_strcmp0(key, other_key) == 0;
}

// A model that chooses between findings has seen only them. Its answer has the sources of those
// that it agrees with, or else of them all.
static void inherit_sources(Findings *findings, const Thought *thought, Finding *finding) {
    for (int takes_all = 0; takes_all < 2 && !finding->sources->len; takes_all++) {
        for (guint i = 0; i < thought->parents->len; i++) {
            const GArray *earlier = findings_of(findings, thought->parents->pdata[i]);
            for (guint j = 0; earlier && j < earlier->len; j++) {
                const Finding *other = &g_array_index(earlier, Finding, j);
                if (takes_all || findings_agree(findings, finding, other))
                    g_array_append_vals(finding->sources, other->sources->data,
                                        other->sources->len);
            }
        }
    }
}

static void look_up(Finding *finding, QuoteIndex *index, const char *field) {
    for (char **quote = finding->quotes; *quote; quote++) {
        SourceRange source = {field};
        if (quote_index_find(index, *quote, &source.range))
            g_array_append_val(finding->sources, source);
    }
}

// `indexes` has a QuoteIndex for each passage, once they are needed.
static void look_in_slice(Finding *finding, Slice slice, GPtrArray *indexes) {
    g_autoptr(GArray) ranges = slice_ranges(slice);
    for (guint i = 0; i < ranges->len; i++) {
        if (i == indexes->len)
            g_ptr_array_add(indexes, quote_index_new(slice.text, g_array_index(ranges, Range, i)));
        look_up(finding, indexes->pdata[i], slice.field);
    }
}

static void look_in_other_fields(Finding *finding, const Scope *scope) {
    g_autoptr(GArray) others = scope_other_slices(scope);
    for (guint i = 0; i < others->len && finding_is_invented(finding); i++) {
        const Slice *other = &g_array_index(others, Slice, i);
        g_autoptr(QuoteIndex) index = quote_index_new(other->text, (Range){0, strlen(other->text)});
        look_up(finding, index, other->field);
    }
}

// A sentence that was shown alone is the source of an answer that stands in it, however the model
// has reworded it.
static void look_in_sifted(const Findings *findings, Finding *finding, Scope *scope) {
    if (finding->sources->len || !graph_sifts(&findings->search->spec))
        return;
    Slice slice = scope_slice(scope, NULL);
    g_autoptr(GPtrArray) sentences = scope_sentences(scope);
    g_autoptr(QuoteIndex) index = quote_index_new(slice.text, slice.range);
    g_autofree char *answer = span_marked(finding->text);
    g_autofree char *sentence = slice_copy(slice, slice.range);
    SourceRange source = {slice.field};
    if (sentences->len == 1 && answer && quote_index_find(index, answer, &source.range) &&
        quote_index_find(index, sentence, &source.range))
        g_array_append_val(finding->sources, source);
}

// Whether the answer has several words and takes them all from a question that offers no choice.
static bool only_repeats(const char *answer, const char *question) {
    enum { FEWEST_WORDS = 3 };
    PATTERN(offers_choice, "(?i)\\bor\\b");
    g_auto(GStrv) said = words_with_content(answer);
    g_auto(GStrv) asked = words_with_content(question);
    for (char **word = said; *word; word++)
        if (!g_strv_contains((const char *const *)asked, *word))
            return false;
    return g_strv_length(said) >= FEWEST_WORDS && !pattern_matches(&offers_choice, question);
}

// A small model may quote the right passage, and then give the question back as its answer. The
// passage is then the answer.
static void replace_echo(const Findings *findings, Finding *finding, Scope *scope) {
    Slice slice = scope_slice(scope, NULL);
    const SourceRange *source = (SourceRange *)finding->sources->data;
    if (findings->search->problem->reader.type != ANSWER_TEXT || finding->sources->len != 1 ||
        source->field != slice.field)
        return;
    g_autofree char *answer = finding_answer(findings, finding);
    g_autofree char *question = scope_other_fields(scope);
    if (!answer || !question || !only_repeats(answer, question))
        return;
    g_autofree char *passage = slice_copy(slice, source->range);
    g_autofree char *line = text_squeezed(passage);
    g_free(finding->text);
    finding->text = g_strconcat("Answer: ", line, NULL);
}

// A model that goes round in circles gives the same passage and answer again.
static bool is_repeat(GHashTable *seen, const Finding *finding) {
    const SourceRange *source = (SourceRange *)finding->sources->data;
    g_autofree char *said = text_folded(finding->text);
    return finding->sources->len &&
           !g_hash_table_add(seen, g_strdup_printf("%zu %s", source->range.from, said));
}

// "The text does not give the fee" is no finding, whatever is quoted beside it, so the search goes
// on.
static bool says_text_is_silent(const Findings *findings, const Claim *claim, Scope *scope) {
    if (!graph_has(&findings->search->spec, OP_NEEDS_SOURCES))
        return false;
    g_autofree char *question = scope_other_fields(scope);
    return claim_denies_answer(claim, question ? question : "");
}

static void read_claims(Findings *findings, const Thought *thought, Scope *scope, GArray *list) {
    g_autoptr(GArray) claims = claims_read(thought->text);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) indexes = g_ptr_array_new_with_free_func((GDestroyNotify)quote_index_free);
    Slice slice = scope_slice(scope, NULL);
    bool merges = thought->parents->len > 1 && thought_parent(thought)->kind >= KIND_STEP;
    for (guint i = 0; i < claims->len; i++) {
        Claim *claim = &g_array_index(claims, Claim, i);
        if (claim_is_empty(claim) || says_text_is_silent(findings, claim, scope))
            continue;
        Finding finding = {g_steal_pointer(&claim->text), g_steal_pointer(&claim->quotes),
                           sources_new()};
        if (!merges && *finding.quotes)
            look_in_slice(&finding, slice, indexes);
        else
            inherit_sources(findings, thought, &finding);
        if (!merges) {
            look_in_other_fields(&finding, scope);
            look_in_sifted(findings, &finding, scope);
        }
        if (!merges && graph_has(&findings->search->spec, OP_NEEDS_SOURCES)) {
            if (finding.sources->len)
                replace_echo(findings, &finding, scope);
            else
                finding_look_by_words(&finding, scope);
        }
        findings->has_invented |= finding_is_invented(&finding);
        if (is_repeat(seen, &finding))
            finding_clear(&finding);
        else
            g_array_append_val(list, finding);
    }
}

// A reply that ends with "none" is not empty if another of its answers is a finding.
static void keep_earlier_answer(const Thought *thought, GArray *list) {
    g_auto(Statements) statements = statements_read(thought->text, true);
    for (guint i = 0; !list->len && i < statements.all->len; i++) {
        const char *answer = g_array_index(statements.all, Statement, i).answer;
        g_autofree char *text = g_strconcat("Answer: ", answer, NULL);
        if (!claim_is_empty(&(Claim){.text = text}))
            g_array_append_val(
                list, ((Finding){g_steal_pointer(&text), g_new0(char *, 1), sources_new()}));
    }
}

void findings_read(Findings *findings, Thought *thought, Scope *scope) {
    if ((thought->status != THOUGHT_KEPT && thought->status != THOUGHT_UNREADABLE) ||
        !*thought->text)
        return;
    GArray *list = start_list(findings, thought);
    read_claims(findings, thought, scope, list);
    if (!list->len && graph_has(&findings->search->spec, OP_ITEMISES))
        keep_earlier_answer(thought, list);
    if (thought->kind == KIND_STEP)
        return;
    g_autofree char *as_read = g_steal_pointer(&thought->answer);
    const Finding *first = list->len ? (Finding *)list->data : NULL;
    thought->answer =
        first ? finding_answer(findings, first) : g_strdup(as_read ? as_read : "none");
    findings->search->counts.visited +=
        (thought->answer != NULL) - (thought->status == THOUGHT_KEPT);
    g_clear_pointer(&thought->reason, g_free);
    if (!thought->answer) {
        thought_mark(thought, THOUGHT_UNREADABLE, "the reply holds no answer of the expected form");
        g_hash_table_remove(findings->by_thought, thought);
    } else {
        thought_mark(thought, THOUGHT_KEPT,
                     first && finding_is_invented(first) ? "its quotation is not in the text"
                                                         : NULL);
    }
}

void findings_set(Findings *findings, const Thought *thought, GArray *sources) {
    const char *gap = strchr(thought->answer, '\n') ? "\n" : " ";
    Finding finding = {g_strconcat("Answer:", gap, thought->answer, NULL), g_new0(char *, 1),
                       sources};
    GArray *list = start_list(findings, thought);
    g_array_append_val(list, finding);
}

void findings_strike(Findings *findings, Thought *thought, guint position, const char *reason) {
    GArray *list =
        g_array_remove_index(g_hash_table_lookup(findings->by_thought, thought), position);
    char *answer = list->len ? finding_answer(findings, (Finding *)list->data) : NULL;
    if (answer) {
        g_free(thought->answer);
        thought->answer = answer;
    } else if (!list->len) {
        thought_mark(thought, THOUGHT_PRUNED, reason);
    }
}

const GArray *findings_of(Findings *findings, const Thought *thought) {
    return g_hash_table_lookup(findings->by_thought, thought);
}

bool thought_is_empty(Findings *findings, const Thought *thought) {
    const GArray *list = findings ? findings_of(findings, thought) : NULL;
    return list && !list->len;
}

bool finding_is_invented(const Finding *finding) {
    return *finding->quotes && !finding->sources->len;
}

QuoteLookup quote_lookup_new(Slice slice, bool is_sifted) {
    return (QuoteLookup){
        slice, quote_index_new(slice.text, slice.range), slice_lead(slice, slice.range.from),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        is_sifted};
}

void quote_lookup_clear(QuoteLookup *lookup) {
    g_clear_pointer(&lookup->index, quote_index_free);
    g_clear_pointer(&lookup->lead, g_free);
    g_clear_pointer(&lookup->known, g_hash_table_unref);
}

const GArray *quote_lookup_find(QuoteLookup *lookup, const char *quote) {
    GArray *places = g_hash_table_lookup(lookup->known, quote);
    if (places)
        return places;
    places = quote_index_find_all(lookup->index, quote);
    g_auto(GStrv) lines = g_strsplit(quote, "\n", -1);
    for (char **line = lines; !places->len && strchr(quote, '\n') && *line; line++) {
        g_array_unref(places);
        places = quote_index_find_all(lookup->index, *line);
    }
    g_hash_table_insert(lookup->known, g_strdup(quote), places);
    return places;
}

bool quote_lookup_lead_has(const QuoteLookup *lookup, const char *words) {
    g_autoptr(QuoteIndex) index = quote_index_new(lookup->lead, (Range){0, strlen(lookup->lead)});
    g_autoptr(GArray) places = quote_index_find_all(index, words);
    return places->len > 0;
}

char *quote_error(const char *quote, const char *what) {
    enum { SHOWN_CHARACTERS = 60 };
    g_autofree char *start = text_excerpt(quote, SHOWN_CHARACTERS);
    return g_strdup_printf("\"%s\" %s", start, what);
}
