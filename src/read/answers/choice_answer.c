#include "read/answers/choice_answer.h"

#include "base/json_exact.h"
#include "base/pattern.h"
#include "base/text.h"
#include "read/answers/json_answer.h"
#include "read/answers/text_answer.h"
#include "read/math/notation.h"
#include "read/reply/cleanup.h"

#include <string.h>

void choice_options_add(ChoiceOptions *options, const char *key, const char *text) {
    options->keys[options->count] = g_strdup(key);
    options->texts[options->count++] = text_trimmed(text);
}

void choice_options_clear(ChoiceOptions *options) {
    for (guint i = 0; i < options->count; i++) {
        g_free(options->texts[i]);
        g_free(options->keys[i]);
    }
    *options = (ChoiceOptions){0};
}

static char *plain_text(const json_t *value) {
    if (!value || json_is_array(value) || json_is_object(value) || json_is_null(value))
        return NULL;
    return json_is_string(value) ? g_strdup(json_string_value(value))
                                 : json_to_exact_text(value, 0);
}

static const json_t *member_of(const json_t *object, const char *names) {
    const char *name;
    json_t *member;
    json_object_foreach((json_t *)object, name, member) {
        if (text_has_word(names, name))
            return member;
    }
    return NULL;
}

static bool add(ChoiceOptions *options, const char *key, const json_t *value) {
    g_autofree char *text = plain_text(value);
    if (!text || options->count == MOST_OPTIONS)
        return false;
    choice_options_add(options, key, text);
    return true;
}

static bool read_list(ChoiceOptions *options, const json_t *texts, const json_t *keys) {
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const json_t *item = json_array_get(texts, i);
        bool is_record = json_is_object(item);
        g_autofree char *key =
            plain_text(is_record ? member_of(item, "label key id") : json_array_get(keys, i));
        if (!add(options, key, is_record ? member_of(item, "text content value") : item))
            return false;
    }
    return true;
}

// Where the values only mark the right option, the names are the options, and no mark is kept.
static bool read_mapping(ChoiceOptions *options, json_t *mapping) {
    const char *name;
    json_t *value;
    bool are_marks = true;
    bool are_keys = true;
    json_object_foreach(mapping, name, value) {
        double mark = json_number_value(value);
        are_marks &= json_is_boolean(value) || (json_is_number(value) && (mark == 0 || mark == 1));
        are_keys &= strlen(name) == 1;
    }
    json_object_foreach(mapping, name, value) {
        g_autoptr(json_t) text = are_marks && !are_keys ? json_string(name) : json_incref(value);
        if (!json_is_null(value) && !add(options, name, text))
            return false;
    }
    return true;
}

// Options that all begin with their own letter would show it twice.
static void drop_letters(ChoiceOptions *options) {
    PATTERN(lettered, "^\\(?[A-Za-z] ?[.):] *(?=\\S)");
    for (guint i = 0; i < options->count; i++) {
        const char *text = options->texts[i];
        if (!pattern_matches(&lettered, text) ||
            g_ascii_toupper(text[*text == '(']) != 'A' + (int)i)
            return;
    }
    for (guint i = 0; i < options->count; i++)
        pattern_replace(&lettered, &options->texts[i], "");
}

bool choice_options_read(ChoiceOptions *options, const char *field) {
    g_autoptr(json_t) value = *field == '{' ? json_loads(field, 0, NULL) : list_literal_read(field);
    const json_t *texts =
        json_is_array(value) ? value : member_of(value, "text texts choices options");
    bool is_read = json_is_array(texts) ? read_list(options, texts, member_of(value, "label key"))
                                        : value && read_mapping(options, value);
    if (is_read && options->count > 1)
        drop_letters(options);
    else
        choice_options_clear(options);
    return options->count;
}

gssize choice_options_in_text(ChoiceOptions *options, const char *text) {
    enum { LONGEST_TAIL = 8000 }; // in bytes
    PATTERN(option, "(?m)(?:^[ \\t]*\\(?([A-Za-z])[.):]|(?<=\\s)\\(([A-Za-z])\\))[ \\t]+"
                    "(.+?)(?=[ \\t]+\\([A-Za-z]\\)[ \\t]|\\s*$)");
    int start = -1;
    int end = 0;
    size_t length = strlen(text);
    const char *tail =
        length > LONGEST_TAIL ? g_utf8_find_next_char(text + length - LONGEST_TAIL, NULL) : text;
    pattern_foreach(&option, tail, match) {
        g_autofree char *on_its_line = g_match_info_fetch(match, 1);
        g_autofree char *within_a_line = g_match_info_fetch(match, 2);
        guint letter = (guint)(g_ascii_toupper(*on_its_line ? *on_its_line : *within_a_line) - 'A');
        if (letter == 0) {
            choice_options_clear(options);
            g_match_info_fetch_pos(match, 0, &start, NULL);
        }
        if (letter == options->count) {
            g_autofree char *written = g_match_info_fetch(match, 3);
            choice_options_add(options, NULL, written);
            g_match_info_fetch_pos(match, 0, NULL, &end);
        }
    }
    if (options->count > 1 && !strchr(tail + end, '?'))
        return tail - text + start;
    choice_options_clear(options);
    return -1;
}

char *choice_options_lettered(const ChoiceOptions *options) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < options->count; i++)
        g_string_append_printf(text, "%s%c. %s", i ? "\n" : "", 'A' + i, options->texts[i]);
    return g_string_free(text, FALSE);
}

int choice_options_find(const ChoiceOptions *options, const char *text) {
    g_autofree char *wanted = options->count ? text_answer_key(text) : NULL;
    int found = -1;
    guint matches = 0;
    for (guint i = 0; i < options->count; i++) {
        if (strcmp(options->texts[i], text) == 0)
            return (int)i;
        g_autofree char *key = text_answer_key(options->texts[i]);
        found = strcmp(key, wanted) == 0 ? (int)i : found;
        matches += strcmp(key, wanted) == 0;
    }
    return matches == 1 ? found : -1;
}

#define NOUN "(?i:options? |choices? |letter )"
#define ALONE "(?<![A-Za-z'’])"
#define ENDED "(?![A-Za-z\\d'’+#]|-\\w)"
#define LETTER NOUN "?[(\\[]?" ALONE "[A-Z]" ENDED "[)\\]]?"
#define AND "(?: ?[,;&、] ?(?:and )?| (?:and|und|et|y) |和)"

char *choice_spell(guint32 letters) {
    GString *text = g_string_new(NULL);
    for (int i = 0; i < MOST_OPTIONS; i++)
        if (letters >> i & 1)
            g_string_append_printf(text, "%s%c", text->len ? ", " : "", 'A' + i);
    return g_string_free(text, !letters);
}

static guint32 letters_in(const char *list) {
    guint32 letters = 0;
    for (const char *at = list; at && *at; at++)
        if (g_ascii_isalpha(*at) && !g_ascii_isalpha(at[1]) &&
            (at == list || !g_ascii_isalpha(at[-1])) && !(*at == 'y' && at > list && at[1]))
            letters |= 1U << (g_ascii_toupper(*at) - 'A');
    return letters;
}

// ABD, but no word such as BAD or NO.
static guint32 letters_run_together(const char *run, const ChoiceOptions *options) {
    enum { DEFAULT_OPTIONS = 8 };
    guint32 letters = 0;
    for (const char *at = run; *at; at++) {
        if (*at < 'A' || *at >= 'A' + (int)(options->count ? options->count : DEFAULT_OPTIONS) ||
            (at > run && *at <= at[-1]))
            return 0;
        letters |= 1U << (*at - 'A');
    }
    return letters;
}

static char *spell_if_offered(guint32 letters, const ChoiceOptions *options) {
    return options->count && letters >> options->count ? NULL : choice_spell(letters);
}

static guint32 only_letters(const char *text, const ChoiceOptions *options) {
    PATTERN(list, "^\\[?(?i:(?:both )?" LETTER "(?:(?:" AND "| )" LETTER "){0,25})\\]?[.。]?$");
    return pattern_matches(&list, text) ? letters_in(text) : letters_run_together(text, options);
}

char *choice_letters(const char *text, const ChoiceOptions *options) {
    return spell_if_offered(only_letters(text, options), options);
}

static guint32 take(char *letters) {
    g_autofree char *owned = letters;
    return letters_in(owned);
}

// The letters that open a marked line.
static guint32 leading_letters(const char *line) {
    PATTERN(several, "^(?i:both )?(" LETTER "(?:" AND LETTER
                     "){1,25})(?: ?[.(]| (?:are|because|since|only)\\b|$)");
    PATTERN(one, "^(?!. is (?:wrong|incorrect|not)\\b)" NOUN
                 "?(?|[(\\[{]([A-Za-z])[)\\]}]|([A-Za-z])(?:[.):,] |[.):]?$)|([B-HJ-Z])" ENDED
                 "|(A)(?: (?:[-–—(]|is\\b|because\\b|since\\b)|[^\\x00-\\x7f]))");
    guint32 letters = take(pattern_first(&several, line, 1));
    return letters ? letters : take(pattern_first(&one, line, 1));
}

// The letter that sentences settle on. Those that they only set against it are left out first.
static guint32 letter_in_prose(const char *prose, bool is_marked) {
    PATTERN(
        contrasted,
        "\\b(?i:over|not|than|instead of|unlike|since|because|while|whereas|although|out|eliminate) " LETTER
        "(?! is (?:the )?(?:correct|right|best))"
        "|" LETTER " (?:is|would be|seems) (?:wrong|incorrect|false|not|too|tempting)\\b");
    PATTERN(alone, "(?m)^\\(?([A-Za-z])[.)]?$");
    PATTERN(endorsed, "(?|(" LETTER "(?:" AND LETTER
                      "){1,25}) are (?:both |all )?(?:the )?(?:correct|right|true)|" ALONE
                      "([A-Z])\\)? is (?:the )?(?:correct|right|best|answer))");
    PATTERN(
        chosen,
        "(?i:\\b(?:choose|pick|select|say|go(?:ing)? with|(?:option|choice|one) (?:is|would be)|"
        "answer (?:must|would|should) be)|选|選):? ?" NOUN "?\\(?(?!I [a-z]|A [a-z])([A-Z])" ENDED);
    PATTERN(opening, "^\\(?([A-Z])[.)] [^\\n]*+(?:\\z|\\n\\n(?!\\(?[A-Z][.)] ))");
    PATTERN(named, "(?|(?i:option|choice) \\(?([A-Z])" ENDED "|\\(([A-Z])\\))");
    PATTERN(
        linked,
        "(?m)(?i:\\b(?:is|be|it's|it’s|think|guess|maybe|perhaps|so|thus|hence|therefore|but|\\w{2,12}ly),?|:) (?!I [a-z]|A [a-z])([A-Z])(?:[.,!)]|$| …| (?:because|since|as)\\b)");
    g_autofree char *text = g_strdup(prose);
    pattern_replace(&contrasted, &text, "…");
    Pattern *const cascade[] = {&alone, &endorsed, &chosen, &opening, &named, &linked};
    guint32 letters = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cascade) && !letters; i++)
        letters = take(is_marked && i > 1 ? pattern_first(cascade[i], text, 1)
                                          : pattern_last(cascade[i], text, 1));
    return letters;
}

char *choice_answer_read(const Span *span, const ChoiceOptions *options) {
    PATTERN(
        wrapped,
        "(?|\\\\(?:text|mathrm|textbf|mathbf)\\{([^{}]{0,200})\\}|[$\"']([A-Z])[$\"']|\\\\\\( ?([A-Z]) ?\\\\\\))");
    PATTERN(undecided, "(?i:^n/a\\b)|(?:^|either |whether it is |between |is )" LETTER
                       "(?: or (?:maybe |perhaps |possibly )?|/| oder | ou |或)" LETTER
                       "|between " LETTER " and " LETTER "\\W*$");
    g_autofree char *normalised = notation_normalise(span->text);
    g_autofree char *plain = g_strstrip(prose_without_emphasis(normalised));
    pattern_replace(&wrapped, &plain, "\\1");
    bool is_marked = span->kind != SPAN_UNMARKED;
    g_autofree char *line = g_strchomp(g_strndup(plain, strcspn(plain, "\n")));
    bool is_all = is_marked || !strchr(plain, '\n');
    int option = is_all ? choice_options_find(options, line) : -1;
    guint32 letters = is_all ? only_letters(line, options) : 0;
    if (option >= 0 && (!letters || letters >> options->count || strlen(line) > 3))
        letters = 1U << option;
    if (!letters && is_all && pattern_matches(&undecided, line))
        return NULL;
    if (!letters && is_marked)
        letters = leading_letters(line);
    if (!letters && is_marked)
        letters = letter_in_prose(line, true);
    if (!letters && span->kind != SPAN_SENTENCE)
        letters = letter_in_prose(plain, is_marked);
    if (!letters && is_all && !is_marked)
        letters = leading_letters(line);
    return spell_if_offered(letters, options);
}
