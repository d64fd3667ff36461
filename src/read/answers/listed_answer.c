#include "read/answers/listed_answer.h"

#include "base/pattern.h"
#include "base/text.h"
#include "read/answers/text_answer.h"
#include "read/reply/cleanup.h"

#include <string.h>

char *listed_answer_key(const char *text) {
    PATTERN(joint, "_|(?<=\\pL)-(?=\\pL)");
    PATTERN(wrapping, "^(?:[-*•] +)?[`'\"]*(?=.)|(?<=.)[`'\"]+\\.?$");
    g_autofree char *plain = text_trimmed(text);
    pattern_replace(&wrapping, &plain, "");
    pattern_replace(&joint, &plain, " ");
    return text_answer_key(plain);
}

char *listed_answer_find(char *const *choices, const char *text) {
    if (g_strv_contains((const char *const *)choices, text))
        return g_strdup(text);
    g_autofree char *wanted = listed_answer_key(text);
    for (; *choices; choices++) {
        g_autofree char *key = listed_answer_key(*choices);
        if (strcmp(key, wanted) == 0)
            return g_strdup(*choices);
    }
    return NULL;
}

// Where the key stands in the sentence as whole words, or NULL.
static const char *find_words(const char *sentence, const char *key) {
    for (const char *at = sentence; (at = strstr(at, key)); at = g_utf8_next_char(at))
        if ((at == sentence || !g_unichar_isalnum(g_utf8_get_char(g_utf8_prev_char(at)))) &&
            !g_unichar_isalnum(g_utf8_get_char(at + strlen(key))))
            return at;
    return NULL;
}

// The only choice that a short sentence names, unless the sentence has a denial or a doubt. A
// choice such as "no" or "A" is too common a word to be looked for.
static char *only_one_named(char *const *choices, const char *text) {
    enum { LONGEST_SENTENCE = 200, SHORTEST_KEY = 3 };
    PATTERN(denial, "\\b(?:not|no|non|never|neither|none|cannot|unsure|or|than)\\b|n't\\b|\\?");
    g_autofree char *sentence = strlen(text) <= LONGEST_SENTENCE ? listed_answer_key(text) : NULL;
    const char *named = NULL;
    g_autofree char *named_key = NULL;
    for (char *const *choice = choices; sentence && *choice; choice++) {
        g_autofree char *key = listed_answer_key(*choice);
        if (strlen(key) < SHORTEST_KEY || !find_words(sentence, key) ||
            (named && find_words(named_key, key)))
            continue;
        if (named && !find_words(key, named_key))
            return NULL;
        named = *choice;
        g_free(named_key);
        named_key = g_steal_pointer(&key);
    }
    if (!named)
        return NULL;
    memset((char *)find_words(sentence, named_key), ' ', strlen(named_key));
    return pattern_matches(&denial, sentence) ? NULL : g_strdup(named);
}

char *listed_answer_read(char *const *choices, const Span *span, const char *text) {
    PATTERN(first_line, "\\A.*");
    PATTERN(last_line, ".*\\z");
    PATTERN(before_remark, "\\A(.+?)(?:[.:!] |,? (?:because|since|as) | [-–—(])");
    PATTERN(before_comma, "\\A(?i)(yes|no|true|false), ");
    PATTERN(after_caption, "\\A[\\pL ]{1,30}: (.+)\\z");
    Pattern *const parts[] = {&first_line, &last_line, &before_remark, &before_comma,
                              &after_caption};
    g_autofree char *trimmed = text_trimmed(text);
    if (g_strv_contains((const char *const *)choices, trimmed))
        return g_steal_pointer(&trimmed);
    g_autofree char *written = text_answer_read(span, text);
    g_autofree char *answer = g_strstrip(prose_without_emphasis(written));
    char *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *part = pattern_first(parts[i], answer, i > 1);
        g_autofree char *choice = part ? listed_answer_find(choices, part) : NULL;
        if (i == 1 && found && choice && strcmp(found, choice) != 0) { // it repeats the list
            g_free(found);
            return NULL;
        }
        found = found ? found : g_steal_pointer(&choice);
    }
    return found ? found : only_one_named(choices, answer);
}
