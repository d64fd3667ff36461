#include "read/findings/words.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

// Korean has spaces, but joins its particles to the word before.
static bool lacks_spaces(gunichar character) {
    switch (character < 0x80 ? G_UNICODE_SCRIPT_LATIN : g_unichar_get_script(character)) {
    case G_UNICODE_SCRIPT_HAN:
    case G_UNICODE_SCRIPT_HIRAGANA:
    case G_UNICODE_SCRIPT_KATAKANA:
    case G_UNICODE_SCRIPT_HANGUL:
    case G_UNICODE_SCRIPT_THAI:
    case G_UNICODE_SCRIPT_LAO:
    case G_UNICODE_SCRIPT_KHMER:
    case G_UNICODE_SCRIPT_MYANMAR:
    case G_UNICODE_SCRIPT_TIBETAN:
        return true;
    default:
        return character == U'ー'; // both kinds of kana use it
    }
}

static bool is_in_word(gunichar character) {
    return character < 0x80 ? g_ascii_isalnum(character)
                            : g_unichar_isalnum(character) || g_unichar_ismark(character);
}

static void end_word(GString *words) {
    if (words->len && words->str[words->len - 1] != ' ')
        g_string_append_c(words, ' ');
}

// A Chinese character is often a word by itself, and so is any that stands alone.
static void add_unspaced(GString *words, gunichar before, gunichar character, gunichar after) {
    bool has_next = is_in_word(after) && lacks_spaces(after);
    end_word(words);
    if (g_unichar_get_script(character) == G_UNICODE_SCRIPT_HAN ||
        (!has_next && !(is_in_word(before) && lacks_spaces(before))))
        end_word(g_string_append_unichar(words, character));
    if (has_next)
        end_word(g_string_append_unichar(g_string_append_unichar(words, character), after));
}

// The bytes of a hyphen that only breaks a word at the end of a line, with the space after it.
static gsize break_length(gunichar before, const char *at) {
    if (g_str_has_prefix(at, "\u00ad"))
        return strlen("\u00ad") + strspn(at + strlen("\u00ad"), " \n");
    gsize length = at[0] == '-' && at[1] == '\n' ? 2 + strspn(at + 2, " ") : 0;
    return length && g_unichar_islower(before) && g_unichar_islower(g_utf8_get_char(at + length))
               ? length
               : 0;
}

char *words_spell_out(const char *text, gsize length) {
    g_autofree char *copy = g_utf8_make_valid(text, (gssize)length);
    g_autofree char *normal =
        g_str_is_ascii(copy) ? NULL : g_utf8_normalize(copy, -1, G_NORMALIZE_NFKC);
    GString *words = g_string_sized_new(length + 1);
    gunichar before = 0;
    for (const char *at = normal ? normal : copy; *at;) {
        gunichar character = g_utf8_get_char(at);
        gsize skipped = character == '-' || character == 0xad ? break_length(before, at) : 0;
        at = skipped ? at + skipped : g_utf8_next_char(at);
        if (skipped)
            continue;
        if (!is_in_word(character))
            end_word(words);
        else if (character < 0x80)
            g_string_append_c(words, g_ascii_tolower((char)character));
        else if (lacks_spaces(character))
            add_unspaced(words, before, character, g_utf8_get_char(at));
        else
            g_string_append_unichar(words, g_unichar_tolower(character));
        before = character;
    }
    end_word(words);
    return g_string_free(words, FALSE);
}

GStrv words_list(const char *text) {
    g_autofree char *words = g_strchomp(words_spell_out(text, strlen(text)));
    return g_strsplit(words, " ", -1);
}

bool word_is_stop_word(const char *word) {
    return text_has_word(
        "a about after all also am an and any are as at be because been before being but by can "
        "could did do does for from had happen happened happens has have he her hers him his how i "
        "if in into is it its me my no not of on or our s she should so t than that the their them "
        "then there these they this those to us was we were what when where which who whom whose "
        "why will with would you your",
        word);
}

bool word_names_number(const char *word) {
    PATTERN(number, "\\d|\\A(?:jan|feb|apr|aug|sept?|oct|nov|dec|january|february|march|april|may|"
                    "june|july|august|(?:septem|octo|novem|decem)ber|first|second|third|"
                    "(?:four|fif|six|seven|eigh|nin|ten)th|one|two|three|four|five|six|seven|eight|"
                    "nine|ten)\\z");
    return pattern_matches(&number, word);
}

GStrv words_with_content(const char *text) {
    g_auto(GStrv) all = words_list(text);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **word = all; *word; word++)
        if (g_hash_table_add(seen, *word) && !word_is_stop_word(*word))
            g_strv_builder_add(kept, *word);
    return g_strv_builder_end(kept);
}

double words_share(char *const *wanted, char *const *words) {
    guint count = 0;
    guint found = 0;
    for (; wanted[count]; count++)
        found += g_strv_contains((const char *const *)words, wanted[count]) != FALSE;
    return count ? (double)found / count : 0;
}
