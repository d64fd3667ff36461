#include "logic/mentions.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

// These would pass for the stem of a name, or the other way round.
#define COMMON_WORDS \
    "the and but not can has had for was are all any one two who her his she then than there they them"

// In lower case, with "I" and "my" as "me", and 9:00 as 9.
static GPtrArray *words_of(const char *text) {
    PATTERN(word, "(*UCP)\\d+(?:[:.]\\d\\d)?|\\w+");
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folded = text_folded(text);
    pattern_foreach(&word, folded, match) {
        g_autofree char *found = g_match_info_fetch(match, 0);
        if (g_str_has_suffix(found, ":00") || g_str_has_suffix(found, ".00"))
            found[strlen(found) - 3] = '\0';
        g_ptr_array_add(words, g_strdup(text_has_word("i my myself mine", found) ? "me" : found));
    }
    return words;
}

static bool have_one_stem(const char *first, const char *second) {
    enum { SHORTEST_STEM = 3, LONGEST_ENDING = 3 };
    size_t common = 0;
    while (first[common] && first[common] == second[common])
        common++;
    size_t shorter = MIN(strlen(first), strlen(second));
    if (g_ascii_isdigit(*first) || (!first[common] && !second[common]))
        return g_str_equal(first, second);
    if (text_has_word(COMMON_WORDS, first) || text_has_word(COMMON_WORDS, second))
        return false;
    return common == shorter ? common >= SHORTEST_STEM
                             : common > SHORTEST_STEM && shorter - common <= LONGEST_ENDING;
}

// A word such as "Dr" or "book" that all names of a list have tells none of them apart.
static bool is_in_every_name(const NameList *list, const char *word) {
    for (guint i = 0; i < list->count; i++) {
        g_autoptr(GPtrArray) words = words_of(list->names[i]);
        if (!g_ptr_array_find_with_equal_func(words, word, g_str_equal, NULL))
            return false;
    }
    return list->count > 1;
}

// Chinese and Japanese put no spaces between words, so there a name is found inside one.
static bool is_form_of(const char *own, const char *word) {
    return g_unichar_iswide(g_utf8_get_char(own)) ? strstr(word, own) != NULL
                                                  : have_one_stem(own, word);
}

static bool is_meant_by(const NameList *list, const char *name, const char *word) {
    g_autoptr(GPtrArray) own = words_of(name);
    for (guint i = 0; i < own->len; i++)
        if (is_form_of(own->pdata[i], word) && !is_in_every_name(list, own->pdata[i]) &&
            (own->len == 1 || !text_has_word("the a an of and mr mrs ms dr am pm", own->pdata[i])))
            return true;
    return false;
}

bool list_needs_no_mention(const NameList *list) {
    return list->kind >= LIST_HONESTY;
}

bool mentions_hold(const GArray *names, Name name) {
    for (guint i = 0; i < names->len; i++)
        if (g_array_index(names, Name, i).list == name.list &&
            g_array_index(names, Name, i).index == name.index)
            return true;
    return false;
}

// Chinese and Japanese have no spaces, so there the name has only to occur.
bool mentions_all_words(const char *text, const char *name) {
    g_autoptr(GPtrArray) words = words_of(text);
    g_autoptr(GPtrArray) own = words_of(name);
    for (guint i = 0; i < own->len && !strstr(text, name); i++) {
        guint word = 0;
        while (word < words->len && !have_one_stem(own->pdata[i], words->pdata[word]))
            word++;
        if (word == words->len)
            return false;
    }
    return true;
}

static void add_once(GArray *names, Name name) {
    if (!mentions_hold(names, name))
        g_array_append_val(names, name);
}

// With `word` NULL, adds them all.
static void add_names(GArray *names, const Declaration *declaration, const char *word) {
    for (guint i = 0; i < declaration->list_count; i++) {
        const NameList *list = &declaration->lists[i];
        for (guint j = 0; j < list->count && !list_needs_no_mention(list); j++)
            if (!word || is_meant_by(list, list->names[j], word))
                add_once(names, (Name){list, j});
    }
}

GArray *mentions_find(const Declaration *declaration, const char *sentence, const char *before) {
    GArray *names = g_array_new(FALSE, FALSE, sizeof(Name));
    g_autoptr(GPtrArray) words = words_of(sentence);
    for (guint i = 0; i < words->len; i++) {
        if (before && !names->len && text_has_word("he she his her him", words->pdata[i])) {
            g_array_unref(names);
            names = mentions_find(declaration, before, NULL);
        }
        add_names(names, declaration, words->pdata[i]);
    }
    return names;
}

GArray *mentions_of_all(const Declaration *declaration) {
    GArray *names = g_array_new(FALSE, FALSE, sizeof(Name));
    add_names(names, declaration, NULL);
    return names;
}

static bool mentions_whole_list(const NameList *list, const char *sentence) {
    g_autoptr(GPtrArray) words = words_of(sentence);
    for (guint i = 0; i < list->count; i++) {
        guint word = 0;
        while (word < words->len && !is_meant_by(list, list->names[i], words->pdata[word]))
            word++;
        if (word == words->len)
            return false;
    }
    return true;
}

bool mentions_introduce(const Declaration *declaration, char *const *sentences, guint index) {
    enum { FEWEST_NAMES = 3 };
    PATTERN(speech, "[\"“]");
    for (guint i = 0; i < declaration->list_count; i++) {
        const NameList *list = &declaration->lists[i];
        if (list->kind > LIST_SHARED || list->count < FEWEST_NAMES)
            continue;
        guint first = 0;
        while (first <= index && !mentions_whole_list(list, sentences[first]))
            first++;
        if (first == index && !pattern_matches(&speech, sentences[index]))
            return true;
    }
    return false;
}
