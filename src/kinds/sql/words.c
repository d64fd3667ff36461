#include "kinds/sql/words.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

static char *plain_letters(const char *text) {
    if (g_str_is_ascii(text))
        return g_ascii_strdown(text, -1);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    g_autofree char *parts = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKD);
    GString *plain = g_string_new(NULL);
    for (const char *at = parts; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_ismark(character))
            g_string_append_unichar(plain, g_unichar_isalnum(character) ? character : ' ');
    }
    return g_string_free(plain, FALSE);
}

GStrv words_of_text(const char *text) {
    g_autofree char *plain = plain_letters(text);
    GPtrArray *words = g_ptr_array_new();
    for (const char *at = plain, *start = plain;; at++) {
        if (g_ascii_isalnum(*at) || (*at & 0x80))
            continue;
        if (at > start)
            g_ptr_array_add(words, g_strndup(start, (gsize)(at - start)));
        start = at + 1;
        if (!*at)
            break;
    }
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, FALSE);
}

GStrv words_of_name(const char *name) {
    PATTERN(hump, "(\\p{Ll})(\\p{Lu})");
    g_autofree char *spaced = g_strdup(name);
    pattern_replace(&hump, &spaced, "\\1 \\2");
    return words_of_text(spaced);
}

// "cities" and "city" both become "cit", and "rated", "rates" and "rating" all become "rat".
static size_t stem_length(const char *word) {
    enum { SHORTEST_STEM = 3 };
    static const char *const endings[] = {"ings", "ies", "ing", "ied", "es", "ed", "s", "e", "y"};
    size_t length = strlen(word);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (length >= SHORTEST_STEM + strlen(endings[i]) && g_str_has_suffix(word, endings[i]) &&
            !g_str_has_suffix(word, "ss"))
            return length - strlen(endings[i]);
    return length;
}

char *word_stem(char *word) {
    word[stem_length(word)] = '\0';
    return word;
}

// One letter is added, changed, or swapped with the next.
static bool are_one_edit_apart(const char *first, const char *second) {
    while (*first && *first == *second)
        first++, second++;
    if (!*first || !*second)
        return strlen(first) + strlen(second) <= 1;
    return g_str_equal(first + 1, second + 1) || g_str_equal(first + 1, second) ||
           g_str_equal(first, second + 1) ||
           (first[0] == second[1] && first[1] == second[0] && g_str_equal(first + 2, second + 2));
}

bool words_resemble(const char *first, const char *second) {
    enum { SHORTEST_WITH_SLIP = 6 };
    if (*first != *second || !*first || first[1] != second[1])
        return false;
    if (strpbrk(first, G_CSET_DIGITS))
        return g_str_equal(first, second);
    size_t length = stem_length(first);
    return (length == stem_length(second) && strncmp(first, second, length) == 0) ||
           (MAX(strlen(first), strlen(second)) >= SHORTEST_WITH_SLIP &&
            are_one_edit_apart(first, second));
}

bool word_is_filler(const char *word) {
    return text_has_word(
        "a about all an and any are as at average be been by can count did do does each every find"
        " for from get give had has have highest how i in is it its least list lowest many me more"
        " most much no not number of on or our per return s show than that the their them there"
        " these they this those to top total was we were what when where which who whose with",
        word);
}
