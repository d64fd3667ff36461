#include "logic/phrase_reader.h"

#include "base/pattern.h"

#include <stdlib.h>
#include <string.h>

const char *const ordinal_words[] = {"first",    "second",  "third",  "fourth", "fifth",
                                     "sixth",    "seventh", "eighth", "ninth",  "tenth",
                                     "eleventh", "twelfth", NULL};

static const char *past_spaces(const char *text) {
    return text + strspn(text, " \t");
}

static bool is_in_word(char character) {
    return g_ascii_isalnum(character) || (guchar)character >= 0x80;
}

// Where the text goes on after the phrase, or NULL if it does not start with all of it.
static const char *past_phrase(const char *text, const char *phrase, size_t length) {
    text = past_spaces(text);
    if (!length || g_ascii_strncasecmp(text, phrase, length) != 0)
        return NULL;
    return is_in_word(phrase[length - 1]) && is_in_word(text[length]) ? NULL : text + length;
}

// Keeps the end of the longest phrase so far. Returns whether this is that.
static bool keep_longest(const char **end, const char *text, const char *phrase, size_t length) {
    const char *past = past_phrase(text, phrase, length);
    if (!past || (*end && past <= *end))
        return false;
    *end = past;
    return true;
}

static bool move_to(PhraseReader *reader, const char *end) {
    reader->at = end ? end : reader->at;
    return end != NULL;
}

bool phrase_read(PhraseReader *reader, const char *phrases) {
    const char *end = NULL;
    for (size_t length; *phrases; phrases += length + (phrases[length] == '|')) {
        length = strcspn(phrases, "|");
        keep_longest(&end, reader->at, phrases, length);
    }
    return move_to(reader, end);
}

bool phrase_read_exactly(PhraseReader *reader, const char *phrase) {
    return move_to(reader, past_phrase(reader->at, phrase, strlen(phrase)));
}

bool phrase_is_next(PhraseReader reader, const char *phrases) {
    return phrase_read(&reader, phrases);
}

bool phrase_is_at_end(PhraseReader reader) {
    return !reader.at[strspn(reader.at, " \t\r.?")];
}

bool phrase_read_name(PhraseReader *reader, bool of_number, Name *name) {
    const Declaration *declaration = reader->variables->declaration;
    const char *end = NULL;
    for (guint i = 0; i < declaration->list_count; i++) {
        const NameList *list = &declaration->lists[i];
        if (!list->names || (list->kind == LIST_NUMBERS) != of_number)
            continue;
        for (guint index = 0; index < list->count; index++) {
            const char *other = name_synonym((Name){list, index});
            if (keep_longest(&end, reader->at, list->names[index], strlen(list->names[index])) ||
                keep_longest(&end, reader->at, other, strlen(other)))
                *name = (Name){list, index};
        }
    }
    return move_to(reader, end);
}

const NameList *phrase_read_label(PhraseReader *reader) {
    const Declaration *declaration = reader->variables->declaration;
    const NameList *found = NULL;
    const char *end = NULL;
    for (guint i = 0; i < declaration->list_count; i++) {
        const NameList *list = &declaration->lists[i];
        if (list->names && list->kind != LIST_NUMBERS &&
            keep_longest(&end, reader->at, list->label, strlen(list->label)))
            found = list;
    }
    move_to(reader, end);
    return found;
}

static bool read_listed(PhraseReader *reader, const char *const *words, int *index) {
    for (*index = 0; words[*index]; ++*index)
        if (phrase_read(reader, words[*index]))
            return true;
    return false;
}

static bool read_digits(PhraseReader *reader, Pattern *form, int *number) {
    g_autofree char *found = pattern_first(form, reader->at, 0);
    if (found)
        *number = (int)strtol(found, NULL, 10);
    return found && move_to(reader, reader->at + strlen(found));
}

bool phrase_read_word(PhraseReader *reader) {
    const char *start = past_spaces(reader->at);
    const char *end = start;
    while (is_in_word(*end))
        end++;
    return move_to(reader, end > start ? end : NULL);
}

bool phrase_read_count(PhraseReader *reader, int *count) {
    static const char *const words[] = {"zero", "one",   "two",   "three", "four", "five",
                                        "six",  "seven", "eight", "nine",  "ten",  NULL};
    PATTERN(digits, "^\\s*\\d\\d?(?![\\w:])");
    return read_digits(reader, &digits, count) || read_listed(reader, words, count);
}

bool phrase_read_ordinal(PhraseReader *reader, int *index) {
    PATTERN(digits, "^\\s*[1-9]\\d?(?:st|nd|rd|th)\\b");
    if (!read_digits(reader, &digits, index))
        return read_listed(reader, ordinal_words, index);
    --*index;
    return true;
}
