#include "read/answer.h"

#include "base/json.h"
#include "base/pattern.h"
#include "base/text.h"
#include "read/number.h"
#include "read/reply_cleanup.h"

#include <string.h>

const char *const answer_type_names[] = {"text", "number",   "choice", "code", "json",
                                         "list", "document", "regex",  NULL};

static char *unless_blank(char *text) {
    if (text_is_blank(text))
        g_clear_pointer(&text, g_free);
    return text;
}

// The marked answer, or else the rest of the line after "the answer is".
static char *stated_answer(const char *text) {
    PATTERN(sentence, "(?i)\\banswer is:?\\s*(.+)");
    char *marked = prose_marked_answer(text);
    return marked ? g_strstrip(marked) : pattern_last(&sentence, text, 1);
}

static char *read_text(const char *text) {
    PATTERN(explanation, "(?is)\\n\\s*[*#]*(?:explanation|reason(?:ing)?|justification)\\**:.*");
    // What follows a few words is comment. What follows a sentence is more of the answer.
    PATTERN(phrase_then_comment,
            "^ ?(\\S+(?: +\\S+){0,7}(?<![.!?:,])|\\S+(?: \\S+)?(?: [A-Z]\\S*){0,3}(?<![:,])) *\\n"
            "(?:\\s*[*#]*(?i:note)\\**:| *\\n(?=[^\\n]*[.!?:]))");
    PATTERN(greeting, "(?i)^(?:sure|certainly|of course|okay)[,!][^\\n]{0,80}(?::|!)\\s*\\n");
    PATTERN(wrapped, "^(?|\\\\text\\{([^{}]*)\\}|\"([^\"]*)\"\\.?)$");
    PATTERN(sentence, "(?i)\\b(?:the|my) (?:final |correct )?answer is:?\\s*(.{1,2000}?)\\.?\\z");
    char *answer = prose_marked_answer(text);
    if (answer) {
        pattern_replace(&explanation, &answer, "");
        char *first_line = pattern_first(&phrase_then_comment, answer, 1);
        if (first_line) {
            g_free(answer);
            answer = first_line;
        }
    } else if (!(answer = pattern_last(&sentence, text, 1))) {
        answer = g_strdup(text);
        pattern_replace(&greeting, &answer, "");
    }
    if (!strchr(g_strstrip(answer), '\n')) {
        g_autofree char *line = answer;
        answer = prose_without_emphasis(line);
        pattern_replace(&wrapped, &answer, "\\1");
    }
    return answer;
}

// A closing fence stays when it ends a block of the text's own.
static void unfence(char **text) {
    PATTERN(opening, "\\A```\\w*\\n");
    PATTERN(closing, "\\n```\\z");
    PATTERN(two_fences, "(?s)\\A(?>.*?\\n```).*\\n```\\z");
    bool is_opened = pattern_matches(&opening, g_strstrip(*text));
    if (is_opened || !pattern_matches(&two_fences, *text))
        pattern_replace(&closing, text, "");
    pattern_replace(&opening, text, "");
}

// Nothing in it is taken for a comment, but for a greeting before it and a paragraph of thanks.
static char *read_document(const char *reply) {
    PATTERN(before, "(?ims)\\A.*^[*# ]*(?:final )?(?:answer|passage)(?:\\**:\\**|\\** *$)");
    PATTERN(
        greeting,
        "(?i)\\A(?:(?:sure|certainly|of course|okay)[,!][^\\n]{0,120}[:!]|here(?: is|'s) [^\\n]{0,120}:) *\\n");
    // Where questions and their answers make up the document, only a mark above them counts.
    PATTERN(dialogue, "(?is)\\A(?>.*?\\?\\**\\s{1,4}[*# ]*answer\\**:){2}");
    PATTERN(above_questions, "(?im)\\A[^?]*^[*# ]*(?:final )?(?:answer|passage)\\**:\\**");
    char *text = g_strstrip(prose_without_thinking(reply));
    char *gap = g_strrstr(text, "\n\n");
    g_autofree char *ending = gap ? g_strconcat("kept", gap, NULL) : NULL;
    g_autofree char *bare = prose_bare(ending);
    if (gap && strcmp(bare, "kept") == 0)
        *gap = '\0';
    pattern_replace(&greeting, &text, "");
    pattern_replace(pattern_matches(&dialogue, text) ? &above_questions : &before, &text, "");
    unfence(&text);
    return g_strstrip(text);
}

static char *read_number(const char *text) {
    PATTERN(bold, "\\*\\*([^*\\n\\d]{0,3}\\d[^*\\n=]{0,30}(?<!:))\\*\\*(?!:)");
    PATTERN(bold_at_end,
            "\\*\\*([^*\\n\\d]{0,3}\\d[^*\\n=]{0,30}(?<!:))\\*\\*(?!:)[^\\n=]{0,200}\\z");
    PATTERN(member, "(?i)\"(?:final_)?answer\" ?:([^\\n}]{1,60})");
    // In "Answer: 3 * 6 = 18 apples in 2 bags" the result follows the equals sign.
    PATTERN(
        result,
        "^(?:[^\\n=a-z]*(?:[a-z] *)?|\\W{0,4}\\d[^\\n=(),;]{0,200})=(?:[^\\n=a-z]*=)*([^\\n]*)");
    PATTERN(aside, "^([^\\n=]*?\\d[a-z ]*) \\((?=[^\\n)]*=).*");
    // In "Answer: 8 pens will cost $12" it follows the verb. A clause that explains has no say.
    PATTERN(
        predicate,
        "(?i)^(?:(?!\\b(?:which|that|because|since|as|so|and|if|when|but)\\b)[^.;(]|\\.\\d){1,200}?"
        "(?<!\\bto )\\b(?:is|are|be|was|were|has|have|(?:cost|take|make|need|total|get|earn|spend|pay)s?) "
        "(?:about |approximately |a total of )?(-?[$€£]?\\d.*)");
    // Nor has a clause that follows a number which opens the line.
    PATTERN(afterthought,
            "(?i)^(\\W{0,4}\\d.{0,200}?)(?:, | (?:after|before|while|where|until) ).*");
    g_autofree char *stated = stated_answer(text);
    if (!stated && !(stated = pattern_last(&member, text, 1)) &&
        !(stated = pattern_last(&bold_at_end, text, 1)))
        return number_last(text);
    g_autofree char *line = g_strndup(stated, strcspn(stated, "\n"));
    pattern_replace(&aside, &line, "\\1");
    g_autofree char *singled_out = pattern_first(&result, line, 1);
    if (!singled_out)
        singled_out = pattern_first(&bold, line, 1);
    pattern_replace(&afterthought, &line, "\\1");
    if (!singled_out)
        singled_out = pattern_first(&predicate, line, 1);
    return number_first(singled_out ? singled_out : stated);
}

static char *read_choice(const char *text) {
    PATTERN(
        leading,
        "^(?i:option |choice |letter )?(?|[(\\[{]([A-Za-z])[)\\]}]|([A-Za-z])(?:[.):,] |[.):]?$|\\n)"
        "|([B-HJ-Z])\\b|(A) (?:[-–(]|is\\b|because\\b))");
    PATTERN(
        named,
        "(?|(?i:option|choice|choose|pick|select) \\(?([A-Z])\\b(?!')|\\(([A-Z])\\)|\\b([A-Z]) is (?:the )?(?:correct|right|best))");
    PATTERN(endorsed, "\\b([A-Z])\\)? is (?:the )?(?:correct|right|best)");
    PATTERN(alone, "(?m)^\\(?([A-Za-z])[.)]?$");
    PATTERN(wrapped, "(?|\\\\(?:text|mathrm|textbf)\\{(\\(?[A-Z]\\)?)\\}|[$\"']([A-Z])[$\"'])");
    PATTERN(opening, "^\\(?([A-Z])[.)] [^\\n]*\\n\\n(?!\\(?[A-Z][.)] )");
    g_autofree char *plain = prose_without_emphasis(text);
    pattern_replace(&wrapped, &plain, "\\1");
    g_autofree char *stated = stated_answer(plain);
    const char *where = stated ? stated : plain;
    g_autofree char *letter = stated ? pattern_first(&leading, stated, 1) : NULL;
    if (!letter)
        letter = pattern_last(&alone, where, 1);
    if (!letter)
        letter = pattern_last(&endorsed, where, 1);
    if (!letter && !strchr(where, '\n'))
        letter = pattern_first(&leading, where, 1);
    if (!letter)
        letter = pattern_first(&opening, where, 1);
    if (!letter)
        letter = pattern_last(&named, where, 1);
    return letter ? g_ascii_strup(letter, -1) : NULL;
}

// A block inside a list is indented as far as its fence.
static char *fetch_block(const GMatchInfo *block) {
    g_autofree char *indent = g_match_info_fetch(block, 1);
    g_autofree char *code = g_match_info_fetch(block, 3);
    g_auto(GStrv) lines = g_strsplit(code, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, indent))
            memmove(*line, *line + strlen(indent), strlen(*line) - strlen(indent) + 1);
    return g_strjoinv("\n", lines);
}

// The block after "Answer:". Unmarked, the longest block: shorter ones show its use or output.
static char *read_code(const char *reply) {
    PATTERN(block,
            "(?ms)^(?:[^`\\n]{0,200}[:.]\\** *|([ \\t]{0,40}))(`{3,9}|~{3,9}) ?[\\w+#-]*[ \\t]*\\n"
            "(.*?)(?:^[ \\t]{0,40}\\2|\\z)");
    PATTERN(marker, "(?im)^[*# ]*(?:final )?answer\\**:\\** ?");
    PATTERN(before_marker, "(?ims)\\A.*?^[*# ]*(?:final )?answer\\**:\\** ?");
    PATTERN(blank_ends, "\\A(?:[ \\t]*\\n)+|\\s+\\z");
    g_autofree char *text = prose_without_thinking(reply);
    g_autoptr(GMatchInfo) blocks = NULL;
    char *code = NULL;
    bool settled = false;
    int prose_start = 0;
    g_regex_match(pattern_regex(&block), text, 0, &blocks);
    for (; g_match_info_matches(blocks); g_match_info_next(blocks, NULL)) {
        int code_start = 0;
        g_match_info_fetch_pos(blocks, 3, &code_start, NULL);
        g_autofree char *prose = g_strndup(text + prose_start, (gsize)(code_start - prose_start));
        g_autofree char *found = fetch_block(blocks);
        bool marked = pattern_matches(&marker, prose);
        if (marked || !code || (!settled && strlen(found) >= strlen(code))) {
            g_free(code);
            code = g_steal_pointer(&found);
        }
        settled |= marked;
        g_match_info_fetch_pos(blocks, 0, NULL, &prose_start);
    }
    if (!code) {
        code = g_steal_pointer(&text);
        pattern_replace(&before_marker, &code, "");
    }
    pattern_replace(&blank_ends, &code, "");
    return code;
}

// The length of what was meant as JSON and is not, such as {'a': [1]}; 0 for brackets in prose.
static size_t broken_value_length(const char *text) {
    const char *first = text + 1 + strspn(text + 1, " \n");
    while (g_ascii_isalnum(*first) && *text == '{')
        first++;
    if (!*first || !strchr("'\":", *first))
        return 0;
    const char *at = text + 1;
    for (int depth = 1; *at && depth > 0 && !g_str_has_prefix(at, "\n\n"); at++)
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    return (size_t)(at - text);
}

// The first or last complete object or array amid other text.
static json_t *find_json(const char *text, const char *openers, bool last) {
    json_t *found = NULL;
    const char *end = text + strlen(text);
    for (const char *at = strpbrk(text, openers); at; at = strpbrk(at, openers)) {
        json_error_t outcome;
        json_t *value = json_loadb(at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK, &outcome);
        // Skipping all that was read keeps a part of a broken value from passing for the whole.
        int read =
            value ? outcome.position : MAX(outcome.position - 1, (int)broken_value_length(at));
        at += CLAMP(read, 1, end - at);
        if (!value)
            continue;
        json_decref(found);
        found = value;
        if (!last)
            break;
    }
    return found;
}

// Fifteen digits give back most decimals as they were written; the rest need more.
static char *spell_json(const json_t *value, size_t flags) {
    for (int digits = 15;; digits++) {
        g_autofree char *text = json_to_text(value, flags | JSON_REAL_PRECISION(digits));
        g_autoptr(json_t) again = json_loads(text, JSON_DECODE_ANY, NULL);
        if (digits == 17 || json_equal(value, again))
            return g_steal_pointer(&text);
    }
}

static char *read_json(const char *text) {
    g_autoptr(json_t) value = json_loads(text, JSON_DECODE_ANY, NULL);
    bool quotes_a_box = strstr(text, "\\\\boxed{") != NULL; // escaped, so inside a string
    g_autofree char *marked = value || quotes_a_box ? NULL : prose_marked_answer(text);
    if (marked &&
        !(value = json_loadb(marked, strcspn(g_strstrip(marked), "\n"), JSON_DECODE_ANY, NULL)))
        value = find_json(marked, "{[", false);
    if (!value)
        value = find_json(text, "{[", true);
    return value ? spell_json(value, 0) : NULL;
}

static void append_item(json_t *list, const char *item) {
    PATTERN(padding, "^(?:\\s|and |['\"])+|(?:\\s|['\"])+$");
    g_autofree char *bare = g_strdup(item);
    pattern_replace(&padding, &bare, "");
    json_t *value = json_loads(bare, JSON_DECODE_ANY, NULL);
    if (!json_is_number(value)) {
        json_decref(value);
        value = *bare ? json_string(bare) : NULL;
    }
    if (value)
        json_array_append_new(list, value);
}

static json_t *split_list(const char *text) {
    PATTERN(numbers_only, "^[-\\d. ]+$");
    PATTERN(full_stop, "\\.$");
    g_autofree char *line = text_trimmed(text);
    pattern_replace(&full_stop, &line, "");
    const char *separators = pattern_matches(&numbers_only, line) ? " " : ",;\n";
    g_auto(GStrv) parts = text_split_items(line, separators);
    json_t *list = json_array();
    for (char **part = parts; *part; part++)
        append_item(list, *part);
    return list;
}

static json_t *list_from_lines(const char *text, bool marked) {
    g_auto(Items) items = prose_items(text, false);
    guint count = g_strv_length(items.lines);
    if (count == 0)
        return NULL;
    const char *likeliest = items.lines[marked ? 0 : count - 1];
    PATTERN(bullet, "(?m)^ *(?:[-*•]|\\d+[.)]) ");
    if (count == 1 || (strpbrk(likeliest, ",;") && !pattern_matches(&bullet, text)))
        return split_list(likeliest);
    json_t *list = json_array();
    for (char **line = items.lines; *line; line++)
        append_item(list, *line);
    return list;
}

static char *read_list(const char *text) {
    PATTERN(bracketed, "\\[([^\\[\\]]*)\\]");
    g_autofree char *stated = stated_answer(text);
    const char *where = stated ? stated : text;
    g_autoptr(json_t) list = find_json(where, "[", !stated);
    g_autofree char *inside = (stated ? pattern_first : pattern_last)(&bracketed, where, 1);
    g_autofree char *spelt = list ? json_to_text(list, 0) : NULL;
    bool nested = spelt && strpbrk(spelt + 1, "[{");
    if (inside && !nested) { // the nearest brackets count even when they hold no JSON
        g_autofree char *again = g_strdup_printf("[%s]", inside);
        json_decref(list);
        list = json_loads(again, 0, NULL);
    }
    if (!list)
        list = inside ? split_list(inside) : list_from_lines(where, stated != NULL);
    return list ? spell_json(list, 0) : NULL;
}

// The first group of the last match, or the whole match when there is no group.
static char *match_last(const GRegex *regex, const char *text) {
    g_autoptr(GMatchInfo) match = NULL;
    char *found = NULL;
    g_regex_match(regex, text, G_REGEX_MATCH_NOTEMPTY, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_free(found);
        found = g_match_info_fetch(match, g_regex_get_capture_count(regex) > 0);
    }
    return found;
}

static char *read_regex(const GRegex *regex, const char *text) {
    g_autofree char *plain = prose_without_emphasis(text);
    g_autofree char *marked = prose_marked_answer(plain);
    char *found = NULL;
    if (marked) {
        g_strstrip(marked)[strcspn(marked, "\n")] = '\0';
        found = match_last(regex, marked);
    }
    if (!found)
        found = match_last(regex, plain);
    return found ? found : match_last(regex, text);
}

// A marked answer is on its first line with content; an unmarked one on the last that has any.
static char *read_by_rules(const Rules *rules, const char *text) {
    g_autofree char *marked = prose_marked_answer(text);
    if (rules->extras.read_text)
        return rules->extras.read_text(marked ? marked : text, marked != NULL);
    g_auto(GStrv) lines = g_strsplit(marked ? marked : text, "\n", -1);
    guint count = g_strv_length(lines);
    for (guint i = 0; i < count; i++) {
        g_autofree char *line = prose_plain_line(lines[marked ? i : count - 1 - i]);
        char *answer = rules->extras.read_line(line);
        if (answer)
            return answer;
    }
    return NULL;
}

static bool is_read_by_rules(const AnswerReader *reader) {
    return reader->rules && (reader->rules->extras.read_line || reader->rules->extras.read_text);
}

char *answer_read(const AnswerReader *reader, const char *reply) {
    g_autofree char *text = prose_bare(reply);
    if (is_read_by_rules(reader))
        return read_by_rules(reader->rules, text);
    switch (reader->type) {
    case ANSWER_NUMBER:
        return read_number(text);
    case ANSWER_CODE:
        return unless_blank(read_code(reply));
    case ANSWER_DOCUMENT:
        return unless_blank(read_document(reply));
    case ANSWER_CHOICE:
        return read_choice(text);
    case ANSWER_JSON:
        return read_json(text);
    case ANSWER_LIST:
        return read_list(text);
    case ANSWER_REGEX:
        return unless_blank(read_regex(reader->regex, text));
    default:
        return unless_blank(read_text(text));
    }
}

char *answer_key(const AnswerReader *reader, const char *answer) {
    PATTERN(full_stop, "[.!]+$");
    if (is_read_by_rules(reader))
        return g_strdup(answer);
    if (reader->type == ANSWER_JSON) {
        g_autoptr(json_t) value = json_loads(answer, JSON_DECODE_ANY, NULL);
        return spell_json(value, JSON_SORT_KEYS);
    }
    if (reader->type == ANSWER_CODE || reader->type == ANSWER_REGEX)
        return g_strdup(answer);
    char *key = text_folded(answer);
    pattern_replace(&full_stop, &key, "");
    char *number = number_whole(key);
    if (!number)
        return key;
    g_free(key);
    return number;
}
