#include "read/summary/summary_request.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

enum {
    DEFAULT_WORDS = 150,
    BRIEF_WORDS = 70,
    DETAILED_WORDS = 400,
    MOST_WORDS = 10000,
    WORDS_A_POINT = 26,
    WORDS_A_PARAGRAPH = 100,
    WORDS_A_PAGE = 450,
    CHARACTERS_A_WORD = 7,
};

#define DOCUMENT                                                                                   \
    "(?:text|doc(?:ument)?|file|folder|article|paper|report|book|chapter|story|meeting|call|"      \
    "transcript|page|pdf|manual|thread|e-?mail|conversation|discussion|contract|letter|post|note|" \
    "essay|speech|talk|interview|content|thing|stuff)s?"
#define THE_TEXT                                                  \
    "(?:(?:this|that|the|these|those|my) (?:\\w+ ){0,2}" DOCUMENT \
    "|all (?:of )?this|this|that|it|these|they)"
#define CLAUSE_START "(?:^|[.!?,;:\\n])\\W*"
#define SUMMARY_NOUN                                                                                \
    "(?:summary|summaries|synopsis|abstract|overview|recap|digest|pr[eé]cis|rundown|outline)"      \
    "(?=\\s*(?:$|[^\\w\\s]|(?:of|in|on|for|about|with|please|pls|that|as|under|using|no|focus\\w*|" \
    "covering)\\b))"
#define MAIN_POINTS                                                                        \
    "(?:(?:(?:main|key|major|important|central|essential|salient|top) (?:\\w+ )?"          \
    "(?:points|point(?! of (?!th|it))|ideas?|findings|themes?|topics|messages?|arguments|" \
    "take-?aways?|highlights)|take-?aways?|gist|"                                          \
    "highlights|bottom line|tl[;:,]? ?dr)"                                                 \
    "(?=\\s*(?:$|[^\\w\\s]|(?:of|in|on|for|about|from|with|please|as|here|discussed|made|" \
    "covered|raised|regarding)\\b)))"

// A request is an order or a bare noun. The same words in a question about the text are none.
static struct {
    const char *language;
    Pattern asks;
} requests[] = {
    {"English",
     {"(?i)(?:" CLAUSE_START "|\\b(?:please|pls|kindly|just|briefly|quickly|and|then|now|"
      "(?:can|could|would|will) you|(?:you|is|job|task) to|help me) )"
      "(?:summari[sz]e|summerize|recap|sum (?:it|this|that|things) (?:all )?up|"
      "(?:sum up|condense|outline|boil down|shorten|digest) " THE_TEXT ")\\b|"
      "(?:" CLAUSE_START "|\\b(?:please|you|and|(?<!do |did )(?:i|we)|i['’]d|would) )"
      "(?:give|write|provide|make|create|produce|prepare|generate|draft|do(?= an? )|get|need|want|like|"
      "(?<=can i |could i |may i )have)"
      " (?:me |us )?(?:[\\w-]+,? ){0,5}(?:" SUMMARY_NOUN "|" MAIN_POINTS ")|"
      "^\\W*(?:an? )?(?:(?:short|brief|quick|executive|detailed|concise|full|long|plain|general|"
      "bullet(?:ed)?|points?|words?|sentences?|paragraphs?|lines?|page|one|two|three|five|\\d+)"
      "[ -]){0,4}" SUMMARY_NOUN "|"
      "^\\W*(?:(?:please|briefly),? )?(?:what(?:['’]s| is| are| was| were) |"
      "(?:(?:can|could) you )?(?:list|tell me|show me|extract|identify|name) )?"
      "(?:the |its |a )?(?:(?:\\d+|two|three|four|five|ten|most|top) ){0,2}" MAIN_POINTS
      "|" CLAUSE_START "(?:tl[;:,]? ?dr\\b|in a nutshell\\W*$|eli5\\W*$)|"
      "\\bwhat(?:['’]s| is| was| are)? " THE_TEXT " (?:is |are )?(?:all |mainly |really )?about\\b|"
      "\\bwhat (?:does|do) " THE_TEXT " (?:say|cover|discuss)\\W*$|"
      "\\bwhat (?:happen(?:s|ed)|was discussed)(?: (?:in|at|during) " THE_TEXT ")\\W*$|"
      "^\\W*what(?:['’]s| is) (?:the|a) summary(?: of " THE_TEXT ")?\\W*$"}},
    {"Spanish",
     {"(?i)(?:^\\W*|\\b(?:por favor,?|puedes?|podrías?) )(?:res[uú]m(?:eme|el[oa]|emelo|ir\\w*)|"
      "resum[ea] (?:est[aeo]s?|el|la|l[oa]s?|en|brevemente|todo))\\b|"
      "(?:^\\W*|\\b(?:haz(?:me)?|dame|escribe|hacer(?:me)?|darme|quiero|necesito) )(?:un )?"
      "(?:breve )?resumen\\b|\\bde qu[eé] (?:se )?(?:trata|va)\\b|"
      "^\\W*(?:cu[aá]les son )?(?:l[oa]s )?(?:puntos|ideas) (?:principales|clave)"}},
    {"French",
     {"(?i)(?:^\\W*|\\b(?:pla[iî]t,?|peux-tu|pouvez-vous|pourrais-tu|pourriez-vous|merci de) )"
      "(?:me )?(?:résume[zr]?|resume[zr]|resume (?:ce|cet|cette|ces|le|les)|synthétise[zr]?)\\b|"
      "(?:^\\W*|\\b(?:fais|faites|faire|donnez?|écris|rédigez?|veux|voudrais)(?:-moi)? )"
      "(?:une? )?(?:bref |court )?(?:résumé|synthèse)\\b|\\bde quoi (?:parle|s['’]agit|traite)|"
      "^\\W*(?:quel(?:le)?s sont )?(?:les )?(?:points|idées) (?:principa\\w+|clés|essentiel\\w+)"}},
    {"German",
     {"(?i)(?:^\\W*|\\bbitte )fass(?:e|en|t)?\\b(?=.*\\bzusammen\\b)|"
      "^\\W*(?:kannst du|können sie|könntest du|bitte)?(?=.{0,80}\\bzusammenfassen\\b)"
      "(?!w(?:ie|er|as|o)\\b)|(?:^\\W*|\\b(?:gib|schreibe?|erstelle?|mache?|brauche|möchte|bitte) )"
      "(?:mir )?(?:eine )?(?:kurze )?zusammenfassung\\b|\\bworum geht(?: es|['’]?s)\\b|"
      "^\\W*(?:was sind )?(?:die )?(?:wichtigsten punkte|kernaussagen|hauptpunkte)"}},
    {"Italian",
     {"(?i)(?:^\\W*|\\b(?:per favore,?|puoi|potresti) )(?:riassum\\w+|sintetizza\\w*)|"
      "(?:^\\W*|\\b(?:fai|fammi|scrivi|dammi) )(?:un )?(?:breve )?riassunto\\b|"
      "\\bdi (?:che )?cosa (?:parla|tratta)|^\\W*(?:quali sono )?(?:i )?punti (?:principali|chiave)"}},
    {"Portuguese",
     {"(?i)(?:^\\W*|\\b(?:por favor,?|podes?|poderia) )(?:resuma|resumir)\\b|"
      "(?:^\\W*|\\b(?:faça|faz|fazer|escreva|dê|quero) )(?:um )?(?:breve )?resumo\\b|"
      "\\bd[eo] que (?:se )?trata\\b|^\\W*(?:quais são )?(?:os )?(?:pontos principais|principais pontos)"}},
    {"Dutch",
     {"(?i)^\\W*vat\\b(?=.*\\bsamen\\b)|^\\W*(?:kun|kan|wil) (?:je|u)\\b(?=.*\\bsamenvatten\\b)|"
      "(?:^\\W*|\\b(?:geef|maak|schrijf) )(?:een )?(?:korte )?samenvatting\\b|"
      "\\bwaar gaat (?:dit|het|deze)\\b.*\\bover\\b"}},
    {"Polish", {"(?i)(?:^\\W*|\\bproszę,? )(?:streść|streszcz\\w+|podsum\\w+)|\\bo czym jest\\b"}},
    {"Turkish", {"(?i)\\bözetle(?:r|yin|yebilir)?\\b|^\\W*özet\\W*$|\\bözetini (?:çıkar|yaz|ver)"}},
    {"Russian",
     {"(?i)\\b(?:перескажи(?:те)?|резюмируй(?:те)?|суммируй(?:те)? (?:этот |текст)|"
      "кратко изложи(?:те)?)|(?:^\\W*|\\b(?:сделай|напиши|дай|составь)(?:те)? )"
      "(?:кратк\\w+ (?:содержание|изложение|пересказ|резюме|обзор)|резюме|пересказ|конспект)|"
      "\\bо ч[её]м (?:эт\\w+|текст|документ)"}},
    {"Ukrainian",
     {"(?i)\\b(?:підсумуй(?:те)?|перекажи|стисло виклади)\\b|\\bпро що (?:цей|ця|це)\\b"}},
    {"Arabic", {"^\\W*(?:من فضلك )?(?:لخّ?ص|(?:اكتب |أعطني )?ملخص|تلخيص)"}},
    {"Hindi", {"(?:सारांश|सार|संक्षेप)(?: में)?(?: (?:लिख|दें|दो|दीजि|बता|कर)|\\W*$)"}},
    {"Chinese",
     {"(?:^\\W*|请|請|帮我|幫我|用.{1,8}|简要|简单)(?:总结|總結|概括|概述|归纳|摘要)(?![表里中部])|"
      "(?:总结|總結|概括)一下|[写寫做给給].{0,8}(?:摘要|总结)|主要内容|主要內容|[讲講]了?(?:的是)?什[么麼]\\W*$"}},
    {"Japanese",
     {"要約(?:して|せよ|を(?:書|作|お願)|\\W*$)|まとめて|(?:要点|概要|あらすじ)(?:を教|は(?:何|\\W*$))"}},
    {"Korean", {"요약(?: ?해|하[세라여]|\\W*$)"}},
};

// The language in which the text asks for a summary, or NULL if it does not.
static const TextLanguage *language_of_request(const char *text) {
    const TextLanguage *best = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        const TextLanguage *language = language_named(requests[i].language);
        if (pattern_matches(&requests[i].asks, text) &&
            (!best || count_stop_words(language, text) > count_stop_words(best, text)))
            best = language;
    }
    return best;
}

bool asks_for_summary(const char *text) {
    PATTERN(how_to,
            "(?i)^\\W*(?:who|which|when|where|why|how (?!would you|about))[^.!?]*\\??\\s*$");
    return !pattern_matches(&how_to, text) && language_of_request(text);
}

char *summary_request_within(const char *text) {
    PATTERN(opening, "^[^\\n]{1,300}?(?::\\s|\\n)|^[^\\n]{1,300}?[.?!]\\s");
    enum { LONGEST_LINE = 300 };
    g_autofree char *first = pattern_first(&opening, text, 0);
    const char *last = strrchr(text, '\n');
    if (first && asks_for_summary(first))
        return text_trimmed(first);
    return last && strlen(last) < LONGEST_LINE && asks_for_summary(last + 1) ? text_trimmed(last)
                                                                             : NULL;
}

// Digits, or words such as "three", "a few" and "two hundred". 0 for anything else.
static guint read_count(const char *text) {
    g_autofree char *lower = g_utf8_strdown(text, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, " -,", -1);
    guint64 count = 0;
    for (char **word = words; *word; word++) {
        guint64 value = text_has_word("a an", *word)          ? !word[1]
                        : text_has_word("couple", *word)      ? 2
                        : text_has_word("few several", *word) ? 3
                                                              : number_word_value(*word);
        if (g_ascii_isdigit(**word))
            count = count * 1000 + MIN(g_ascii_strtoull(*word, NULL, 10), G_MAXINT);
        else
            count = value >= 100 && count ? count * value : count + value;
        count = MIN(count, G_MAXINT);
    }
    return (guint)MIN(count, MOST_WORDS * CHARACTERS_A_WORD);
}

static bool has_group(const GMatchInfo *match, const char *name) {
    int start = -1;
    return g_match_info_fetch_named_pos(match, name, &start, NULL) && start >= 0;
}

static Pattern stated_length = {
    "(?i)(?<place>\\b(?:first|last|final|opening) )?(?<least>\\b(?:at least|(?<!no |not )more than) )?"
    "(?<count>\\d+(?:,\\d{3})*|[一二两兩三四五六七八九十百]+|"
    "\\b[\\p{Latin}\\p{Cyrillic}]+(?:[ -](?:one|two|three|four|five|six|seven|eight|nine|hundred|thousand)\\b)?)[ -]?"
    "(?:(?:short|brief|single|concise|simple|clear|main|key|most|important|bullet|numbered|of|"
    "sola|seule|einzigen|kurzen)[ -]|[个個つの]){0,3}"
    "(?:(?<words>(?:words?|palabras|mots|wörtern?|worten|parole|palavras|woorden|слов\\w*|słow\\w*|"
    "kelime\\w*)\\b|[词詞]|単語|단어)|"
    "(?<characters>(?:char(?:acter)?s|caracteres|caractères|zeichen|caratteri|символ\\w+)\\b|文?字|자)|"
    "(?<sentences>(?:sentences?|lines?|liner|frases?|frasi|oraci[oó]n(?:es)?|líneas?|phrases?|lignes?|"
    "satz|sätzen?|zin(?:nen)?|предложени\\w+|zdani\\w+|cümle\\w*)\\b|[句文行]|문장|줄)|"
    "(?<points>(?:(?:bullet)?points?|bullets?|items?|take-?aways?|ideas?|findings|themes|puntos?|"
    "viñetas|puces|(?:stich)?punkten?|punti|pontos?|tópicos|punten|пункт\\w*|madde\\w*)\\b|要点|[点點条])|"
    "(?<paragraphs>(?:paragraphs?|párrafos?|paragraphes?|abs[aä]tz\\w*|paragraf[oi]|parágrafos?|"
    "абзац\\w*)\\b|段)|(?<pages>pages?\\b))"
    "(?<each>(?: or (?:less|fewer))? (?:each|per)\\b)?(?<source> (?:report|document|paper|file))?"};

static void read_stated_lengths(const char *text, SummaryLength *length) {
    guint words_each = 0;
    pattern_foreach(&stated_length, text, match) {
        g_autofree char *number = g_match_info_fetch_named(match, "count");
        guint count = read_count(number);
        bool is_any_point = has_group(match, "points") && g_ascii_strcasecmp(number, "a") == 0;
        if (!count || is_any_point || has_group(match, "place") || has_group(match, "source"))
            continue;
        if (has_group(match, "words") && has_group(match, "least"))
            length->least_words = count;
        else if (has_group(match, "words") && has_group(match, "each"))
            words_each = count;
        else if (has_group(match, "words"))
            length->words = strstr(number, "few") ? WORDS_A_POINT / 2 : count;
        else if (has_group(match, "pages"))
            length->words = count * WORDS_A_PAGE;
        else if (has_group(match, "characters"))
            length->characters = count;
        else if (has_group(match, "paragraphs"))
            length->paragraphs = count;
        else if (has_group(match, "points") || (!length->points && !has_group(match, "each")))
            length->points = count;
        if (has_group(match, "points") && length->form != FORM_NUMBERED)
            length->form = FORM_BULLETS;
        else if ((has_group(match, "sentences") || has_group(match, "paragraphs")) && !length->form)
            length->form = FORM_PROSE;
    }
    if (words_each && !length->words)
        length->words = words_each * CLAMP(length->points + length->paragraphs, 1, 100);
}

static SummaryLength read_length(const char *text) {
    PATTERN(numbered, "(?i)\\bnumbered\\b");
    PATTERN(prose, "(?i)\\b(?:no|without) (?:bullet|list)|\\bprose\\b");
    PATTERN(bullets,
            "(?i)\\b(?:bullet\\w*|as a list|(?:main|key|important) (?:points|findings|ideas)|"
            "take-?aways|highlights|viñetas|puces|stichpunkt\\w+)\\b|箇条書き");
    PATTERN(brief, "(?i)\\b(?:tl[;:,]? ?dr|brief(?:ly)?|short|quick(?:ly)?|gist|nutshell|"
                   "breve(?:mente)?|bref|brièvement|kurze?|кратко)\\b");
    PATTERN(detailed,
            "(?i)\\b(?:detail(?:ed)?|thorough(?:ly)?|in[ -]depth|comprehensive|long summary|"
            "detallad[oa]|détaillée?|ausführliche?|подробн\\w+)\\b");
    SummaryLength length = {pattern_matches(&numbered, text)  ? FORM_NUMBERED
                            : pattern_matches(&prose, text)   ? FORM_PROSE
                            : pattern_matches(&bullets, text) ? FORM_BULLETS
                                                              : FORM_ANY};
    read_stated_lengths(text, &length);
    length.limits_words = length.words > 0;
    if (!length.words)
        length.words = length.least_words  ? length.least_words * 3 / 2
                       : length.characters ? MAX(length.characters / CHARACTERS_A_WORD, 1)
                       : length.points ? MAX(length.points * WORDS_A_POINT, WORDS_A_POINT * 3 / 2)
                       : length.paragraphs                ? length.paragraphs * WORDS_A_PARAGRAPH
                       : pattern_matches(&detailed, text) ? DETAILED_WORDS
                       : pattern_matches(&brief, text)    ? BRIEF_WORDS
                                                          : DEFAULT_WORDS;
    length.words = MIN(length.words, MOST_WORDS);
    return length;
}

// Takes a phrase such as "in French" out of the text, and returns that language; else NULL.
static const TextLanguage *take_named_language(char *text) {
    PATTERN(named, "(?i)(?:,? (?:answer|reply|respond|write it))?(?:^| )"
                   "(?:in|into|en|auf|em|in het|на|po)[ -](\\pL+)(?![ -](?:law|history|text))\\b|"
                   "用?(中文|英文|英语|英語|日本語|日语|日文|한국어)[で로]?");
    pattern_foreach(&named, text, match) {
        g_autofree char *name = g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
        int from = 0;
        int to = 0;
        if (language_named(name) && g_match_info_fetch_pos(match, 0, &from, &to)) {
            memmove(text + from, text + to, strlen(text + to) + 1);
            return language_named(name);
        }
    }
    return NULL;
}

// The words that are left once those of any request for a summary are taken away.
static GArray *read_focus(const char *text, const TextLanguage *language) {
    PATTERN(
        usual,
        "(?i)\\b(?:" DOCUMENT "|" MAIN_POINTS "|summ[ae]r\\w+|sum|synopsis|abstract|overview|recap|"
        "digest|rundown|outline|condense|boil|down|shorten|give|write|provide|make|create|"
        "produce|prepare|generate|draft|need|want|tell|show|list|please|pls|thanks?|whole|entire|"
        "following|attached|above|below|brief\\w*|short|quick\\w*|concise\\w*|detail\\w*|"
        "executive|bullet\\w*|points?|numbered|least|less|fewer|under|no|not|max\\w*|exactly|"
        "around|say|says|said|happen\\w+|discussed|focus\\w*|regarding|concerning|nutshell|"
        "r[eé]s[uú]m\\w*|fass\\w*|zusammen\\w*|riass\\w+|samen\\w*|vat|text[eo]|testo|tekst|"
        "do[ck]ument[oe]?|favor|текст\\w*|перескажи\\w*)\\b|"
        "请|总结|總結|概括|摘要|一下|这[篇个份]|文[章档件]|この|要約|して|ください");
    g_autofree char *rest = g_strdup(text);
    pattern_replace(&stated_length, &rest, " ");
    pattern_replace(&usual, &rest, " ");
    return distinct_terms(rest, language);
}

SummaryRequest summary_request_read(const char *text) {
    PATTERN(topic,
            "(?i)\\b(?:about|regarding|concerning|(?:focus\\w*|summary|discussions?|says?|"
            "views?|points) on|relat(?:ed|es|ing) to|only the|sobre|concernant|über|riguardo) "
            "\\S|关于|關於|について");
    SummaryRequest request = {.wording = g_strdup(text)};
    const TextLanguage *named = take_named_language(request.wording);
    const TextLanguage *own = language_of_request(request.wording);
    own = own ? own : language_of(text, strlen(text));
    own = own || !g_str_is_ascii(text) ? own : language_named("English");
    request.language = named ? named : own;
    request.length = read_length(request.wording);
    request.focus = read_focus(request.wording, own);
    request.names_topic = request.focus->len && pattern_matches(&topic, request.wording);
    return request;
}

void summary_request_clear(SummaryRequest *request) {
    g_clear_pointer(&request->wording, g_free);
    g_clear_pointer(&request->focus, g_array_unref);
}
