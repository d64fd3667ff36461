#include "read/findings/quotes.h"

#include "base/pattern.h"
#include "base/text.h"
#include "read/answers/answer_span.h"
#include "read/findings/words.h"
#include "read/reply/cleanup.h"

#include <string.h>

static void claim_clear(Claim *claim) {
    g_strfreev(claim->quotes);
    g_free(claim->text);
}

static void end_claim(GArray *claims, GStrvBuilder *quotes, GString *text) {
    g_array_append_val(claims, ((Claim){g_strv_builder_end(quotes), g_strdup(text->str)}));
    g_string_truncate(text, 0);
}

// With several claims, a line that sums them up must not be taken for the last one's answer.
static void drop_summary(Claim *last) {
    PATTERN(second_answer,
            "(?is)(\\banswer\\W*:.*?)\\n\\W*(?:final |total )?(?:answer|total)\\W*:.*");
    pattern_replace(&second_answer, &last->text, "\\1");
}

GArray *claims_read(const char *reply) {
    PATTERN(run_on, "(?im)^([^\\w\\n]*quot(?:e|ation)\\W{0,4}:.*?) +(\\**answer\\**:)");
    PATTERN(quote, "(?i)^\\W{0,8}(?:\\d{1,3}[.)] )?\\**quot(?:e|ation)(?: \\d+)?\\**:\\** *(.*)");
    GArray *claims = g_array_new(FALSE, FALSE, sizeof(Claim));
    g_array_set_clear_func(claims, (GDestroyNotify)claim_clear);
    g_autofree char *stripped = strip_markup(reply);
    pattern_replace(&run_on, &stripped, "\\1\n\\2");
    g_auto(GStrv) lines = g_strsplit(stripped, "\n", -1);
    g_autoptr(GStrvBuilder) quotes = g_strv_builder_new();
    g_autoptr(GString) text = g_string_new(NULL);
    bool has_quote = false;
    bool has_answer = false;
    for (char **line = lines; *line; line++) {
        g_autofree char *quoted = pattern_first(&quote, *line, 1);
        g_autofree char *plain = quoted ? NULL : prose_plain_line(*line);
        bool is_answer = plain && prose_is_answer_line(plain);
        if (has_quote && has_answer && quoted) {
            end_claim(claims, quotes, text);
            has_answer = false;
        }
        if (quoted)
            g_strv_builder_add(quotes, quoted);
        else
            g_string_append_printf(text, "%s\n", *line);
        has_quote |= quoted != NULL;
        has_answer |= is_answer;
    }
    end_claim(claims, quotes, text);
    if (claims->len > 1 && !has_answer) // a quotation that no answer follows says nothing
        g_array_set_size(claims, claims->len - 1);
    if (claims->len > 1)
        drop_summary(&g_array_index(claims, Claim, claims->len - 1));
    return claims;
}

bool quotes_several(const char *reply) {
    g_autoptr(GArray) claims = claims_read(reply);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; claims->len > 1 && i < claims->len; i++)
        if (!g_hash_table_add(seen, g_array_index(claims, Claim, i).quotes[0]))
            return false; // it is going round in circles
    return claims->len > 1;
}

bool claim_is_empty(const Claim *claim) {
    PATTERN(nothing, "(?i)\\A[^\\w\\n]*(?:none|nothing|n/a|null|no answer|\\[\\s*\\]|\\{\\s*\\}|"
                     "(?:none|not) (?:found|mentioned|stated|given))[^\\w\\n]*(?:\\n|\\z)");
    g_autofree char *marked = span_marked(claim->text);
    g_autofree char *answer = marked ? text_trimmed(marked) : text_squeezed(claim->text);
    return pattern_matches(&nothing, answer);
}

// A later sentence is only an aside if it has no word of the question, or follows a figure, as in
// "21 days. The text does not say who decides". So is whatever follows a "but".
bool claim_denies_answer(const Claim *claim, const char *question) {
#define THE_TEXT "(?:the|this|these) (?:provided |given )?(?:text|document|passage|excerpt)s?"
    PATTERN(denial, "(?i)(?:\\bnot (?:\\w+ly )?(?:specified|mentioned|stated|given|provided|found) "
                    "(?:anywhere )?in " THE_TEXT "|" THE_TEXT " (?:does|do)(?: not|n['’]t) "
                    "(?:\\w+ly )?(?:say|specify|mention|state|give|provide|contain))\\b");
    PATTERN(about_text, "(?i)\\b(?:does|do) " THE_TEXT "(?! (?:say|state|give))");
    PATTERN(sentence_end, "(?<=[.!?;])\\s+|, (?=but )");
    g_autofree char *marked = span_marked(claim->text);
    g_auto(GStrv) sentences = g_regex_split(pattern_regex(&sentence_end), marked ? marked : "", 0);
    g_auto(GStrv) asked = words_with_content(question);
    for (guint i = 0; sentences[i]; i++) {
        if (i &&
            (g_str_has_prefix(sentences[i], "but ") || strpbrk(sentences[i - 1], "0123456789")))
            return false;
        g_auto(GStrv) words = words_list(sentences[i]);
        if (pattern_matches(&denial, sentences[i]) && (!i || words_share(asked, words) > 0))
            return !pattern_matches(&about_text, question);
    }
    return false;
}

struct QuoteIndex {
    const char *text;
    GString *folded;
    GArray *places; // guint32: for each byte of that, where its character starts in the text
    gsize next;     // in `folded`
};

// As in "well-known", or in a word that is broken at the end of a line.
static bool joins_letters(const char *text, Range within, const char *hyphen) {
    const char *next = g_utf8_next_char(hyphen);
    next += strspn(next, " \n");
    return hyphen > text + within.from && next < text + within.to &&
           g_unichar_isalpha(g_utf8_get_char(g_utf8_prev_char(hyphen))) &&
           g_unichar_isalpha(g_utf8_get_char(next));
}

// What a model, a word processor or a PDF changes freely is left out, or made plain.
static void fold(const char *text, Range within, GString *folded, GArray *places) {
    for (const char *at = text + within.from; at < text + within.to; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(character);
        bool is_dash = type == G_UNICODE_DASH_PUNCTUATION || character == U'−';
        if (g_unichar_isspace(character) || type == G_UNICODE_FORMAT ||
            g_utf8_strchr("\"'“”‘’„«»*_`", -1, character) ||
            (is_dash && joins_letters(text, within, at)))
            continue;
        gunichar plain[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
        gsize count =
            g_unichar_fully_decompose(is_dash ? '-' : character, TRUE, plain, G_N_ELEMENTS(plain));
        for (gsize i = 0; i < count; i++)
            g_string_append_unichar(folded, g_unichar_tolower(g_unichar_toupper(plain[i])));
        while (places && places->len < folded->len)
            g_array_append_val(places, (guint32){(guint32)(at - text)});
    }
}

QuoteIndex *quote_index_new(const char *text, Range within) {
    QuoteIndex *index = g_new(QuoteIndex, 1);
    *index = (QuoteIndex){text, g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(guint32))};
    fold(text, within, index->folded, index->places);
    return index;
}

void quote_index_free(QuoteIndex *index) {
    g_string_free(index->folded, TRUE);
    g_array_unref(index->places);
    g_free(index);
}

// In `folded`. A full stop that the model has added to end its line is no part of it.
static bool find_words(const QuoteIndex *index, const char *words, gsize from, Range *found) {
    g_autoptr(GString) sought = g_string_new(NULL);
    fold(words, (Range){0, strlen(words)}, sought, NULL);
    const char *at = strstr(index->folded->str + from, sought->str);
    if (!at && g_str_has_suffix(sought->str, "."))
        at = strstr(index->folded->str + from, g_string_truncate(sought, sought->len - 1)->str);
    gsize start = at ? (gsize)(at - index->folded->str) : 0;
    *found = (Range){start, start + sought->len};
    return at;
}

// An ellipsis may stand for words that are left out.
static bool find_from(const QuoteIndex *index, const char *quote, gsize from, Range *found) {
    PATTERN(ellipsis, "\\[?(?:\\.{3,}|…)\\]?");
    PATTERN(word, "\\w");
    g_auto(GStrv) pieces = g_regex_split(pattern_regex(&ellipsis), quote, 0);
    bool has_any = false;
    for (char **piece = pieces; *piece; piece++) {
        Range place;
        if (!pattern_matches(&word, *piece))
            continue;
        if (!find_words(index, *piece, has_any ? found->to : from, &place))
            return false;
        *found = (Range){has_any ? found->from : place.from, place.to};
        has_any = true;
    }
    return has_any && found->to > found->from;
}

static Range in_text(const QuoteIndex *index, Range place) {
    const char *last = index->text + g_array_index(index->places, guint32, place.to - 1);
    return (Range){g_array_index(index->places, guint32, place.from),
                   (gsize)(g_utf8_next_char(last) - index->text)};
}

bool quote_index_find(QuoteIndex *index, const char *quote, Range *found) {
    Range place;
    if (!find_from(index, quote, index->next, &place) && !find_from(index, quote, 0, &place))
        return false;
    index->next = place.to;
    *found = in_text(index, place);
    return true;
}

static bool is_inside_word(const char *text, gsize at) {
    if (at && g_ascii_isdigit(text[at - 1]))
        return g_ascii_isdigit(text[at + (text[at] == '.')]);
    return at && g_ascii_isalpha(text[at - 1]) && g_ascii_isalpha(text[at]);
}

GArray *quote_index_find_all(const QuoteIndex *index, const char *quote) {
    GArray *places = g_array_new(FALSE, FALSE, sizeof(Range));
    for (Range place = {0}; find_from(index, quote, place.to, &place);) {
        Range found = in_text(index, place);
        if (!is_inside_word(index->text, found.from) && !is_inside_word(index->text, found.to))
            g_array_append_val(places, found);
    }
    return places;
}
