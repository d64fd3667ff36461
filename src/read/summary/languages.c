// In any prose, a few dozen words make up a fifth or more of the text. So a text is taken to be in
// the language whose stop words it has most of, provided that they are many and varied enough.
#include "read/summary/languages.h"

#include "base/text.h"

#include <string.h>

static const TextLanguage languages[] = {
    {"English",
     "english inglés ingles inglês anglais englisch inglese engels английском 英文 英语 英語",
     "about after again all also am an and any are aren as at be because been before being both but "
     "by can could did didn do does doesn doing don during each even for from get go going gonna got "
     "had has have having he her here him his hmm how if in including into is isn it its just kind "
     "know let like ll may maybe me mean might mm more most much my now of off oh ok okay on once "
     "only or other our out over own quite re really right same she should so some something such "
     "than that the their them then there these they thing things think this those through to too uh "
     "um up us ve very was wasn we well were what when where whether which while who why will with "
     "would yeah yes you your"},
    {"Spanish", "spanish español espanol castellano espagnol spanisch spagnolo espanhol",
     "al como con cuando de del desde donde el ella ellos en entre era es esta estas este esto estos "
     "está fue ha han hay la las le lo los me muy más nos para pero por porque que qué se ser sin "
     "sobre son su sus también todo un una ya"},
    {"French", "french français francais francés französisch francese francês",
     "au aux avec ce ces cet cette comme dans de des du elle en est et fait il ils je la le les leur "
     "lui mais moi ne nous on ont ou par plus pour qu que qui sa se ses son sont sur tout un une vous "
     "été était être"},
    {"German", "german deutsch alemán allemand tedesco alemão",
     "aber als am an auch auf aus bei bitte das dass dem den der des die diese diesen dieses ein eine "
     "einem einen einer er es für haben hat ich im in ist mit nach noch oder sich sie sind um und von "
     "war was werden wie wir wird wurde zu zum zur über",
     .capitalises_nouns = true},
    {"Italian", "italian italiano italien italienisch",
     "al alla anche che chi ci come con da dal dei del della delle di era gli ha hanno il in la le lo "
     "ma mi nel nella per più questa questo se si sono stato su sul tra un una uno"},
    {"Portuguese", "portuguese português portugues portugués portugais portugiesisch",
     "ao aos as com como da das de do dos ela ele em entre era essa esse esta este está foi isso isto "
     "já mais mas na nas no nos os ou para pela pelo por que se ser seu sua são também tem um uma"},
    {"Dutch", "dutch nederlands",
     "aan als bij dan dat de deze die dit door een en er had heeft het hij ik in is maar met naar nog "
     "om ook op over te tot uit van voor was we werd worden wordt ze zich zijn"},
    {"Polish", "polish polsku polski",
     "ale by był była było co czy dla do go ich jak jego jej jest już ma na od oraz po przez przy się "
     "są ta tak te tego ten to tylko tym we za ze że"},
    {"Turkish", "turkish türkçe",
     "ama ancak ben bir bu bunu da daha de diye en gibi göre her ile ise için kadar ki mi ne olan "
     "olarak oldu sonra var ve veya ya çok şu"},
    {"Russian", "russian русском русски ruso russe russisch",
     "бы был была были было во вот все вы да для до его ее если есть же за из или их как когда "
     "который мы на но об он она они от по при со так также то только уже что это этот"},
    {"Ukrainian", "ukrainian українською",
     "або але був була були було вже ви він від вона вони для до за його коли ми на по при про та так "
     "також це цей ця що щоб як який із їх її"},
    {"Arabic", "arabic بالعربية العربية",
     "أن أو إلى إن التي الذي بعد بين ثم حتى ذلك على عن عند في قد كان كانت كل كما لم ما مع من هذا هذه "
     "هو هي وفي وقد"},
    {"Hindi", "hindi हिंदी हिन्दी",
     "इस उस एक और कर का कि किया की के को गया जो तो था थी थे ने पर भी में यह लिए वह से है हैं हो"},
    {"Chinese", "chinese mandarin 中文 汉语 中国語", ""},
    {"Japanese", "japanese 日本語 日语 日文", ""},
    {"Korean", "korean 한국어 韩语", ""},
};

const TextLanguage *language_named(const char *name) {
    g_autofree char *lower = g_utf8_strdown(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (text_has_word(languages[i].own_names, lower))
            return &languages[i];
    return NULL;
}

static void *index_stop_words(void *unused) {
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(languages); i++) {
        g_autofree char **words = g_strsplit(languages[i].stop_words, " ", -1);
        for (char **word = words; *word; word++) {
            guint known = GPOINTER_TO_UINT(g_hash_table_lookup(index, *word));
            g_hash_table_insert(index, *word, GUINT_TO_POINTER(known | 1U << i));
        }
    }
    return index;
}

// A bit for each language that has this stop word.
static guint languages_with(const char *word) {
    static GOnce index = G_ONCE_INIT;
    return GPOINTER_TO_UINT(g_hash_table_lookup(g_once(&index, index_stop_words, NULL), word));
}

bool is_stop_word(const TextLanguage *language, const char *word) {
    return (languages_with(word) >> (language ? language - languages : 0)) & 1;
}

// Those of two letters or more, in lower case.
static GPtrArray *words_in(const char *text, gsize length) {
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = text; at < text + length;) {
        const char *start = at;
        while (at < text + length &&
               (g_unichar_isalpha(g_utf8_get_char(at)) || g_unichar_ismark(g_utf8_get_char(at))))
            at = g_utf8_next_char(at);
        if (g_utf8_strlen(start, at - start) > 1)
            g_ptr_array_add(words, g_utf8_strdown(start, at - start));
        if (at == start)
            at = g_utf8_next_char(at);
    }
    return words;
}

guint count_stop_words(const TextLanguage *language, const char *text) {
    g_autoptr(GPtrArray) words = words_in(text, strlen(text));
    guint count = 0;
    for (guint i = 0; i < words->len; i++)
        count += is_stop_word(language, words->pdata[i]);
    return count;
}

static const TextLanguage *language_by_script(const char *text, gsize length) {
    guint letters = 0;
    guint han = 0;
    guint kana = 0;
    guint hangul = 0;
    for (const char *at = text; at < text + length; at = g_utf8_next_char(at)) {
        GUnicodeScript script = g_unichar_get_script(g_utf8_get_char(at));
        letters += g_unichar_isalpha(g_utf8_get_char(at)) != 0;
        han += script == G_UNICODE_SCRIPT_HAN;
        kana += script == G_UNICODE_SCRIPT_HIRAGANA || script == G_UNICODE_SCRIPT_KATAKANA;
        hangul += script == G_UNICODE_SCRIPT_HANGUL;
    }
    if (han + kana + hangul <= letters / 4)
        return NULL;
    return language_named(hangul > han ? "Korean" : kana > han / 10 ? "Japanese" : "Chinese");
}

const TextLanguage *language_of(const char *text, gsize length) {
    enum { WORDS_TO_A_STOP_WORD = 8, ENOUGH_VARIETY = 10 };
    const TextLanguage *best = language_by_script(text, length);
    if (best)
        return best;
    g_autoptr(GPtrArray) words = words_in(text, length);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    guint uses[G_N_ELEMENTS(languages)] = {0};
    guint distinct[G_N_ELEMENTS(languages)] = {0};
    for (guint i = 0; i < words->len; i++) {
        bool is_new = g_hash_table_add(seen, words->pdata[i]);
        for (guint bits = languages_with(words->pdata[i]), j = 0; bits; bits >>= 1, j++) {
            uses[j] += bits & 1;
            distinct[j] += (bits & 1) && is_new;
        }
    }
    guint variety = MIN(g_hash_table_size(seen) / WORDS_TO_A_STOP_WORD / 2, ENOUGH_VARIETY);
    guint most = words->len / WORDS_TO_A_STOP_WORD;
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        if (uses[i] > most && distinct[i] >= variety) {
            best = &languages[i];
            most = uses[i];
        }
    }
    return best;
}

static void *index_number_words(void *unused) {
    static const struct {
        guint value;
        const char *words;
    } numbers[] = {
        {1, "one un una uno une ein eine einem einen um uma een één одно одном одним 一"},
        {2, "two dos deux zwei dois duas twee два две двух 二 两 兩"},
        {3, "three tres trois drei tre três drie три трёх трех 三"},
        {4, "four cuatro quatre vier quattro quatro четыре четырёх четырех 四"},
        {5, "five cinco cinq fünf cinque vijf пять пяти 五"},
        {6, "six seis sechs zes шесть шести 六"},
        {7, "seven siete sieben sette sete zeven семь семи 七"},
        {8, "eight ocho huit acht oito восемь восьми 八"},
        {9, "nine nueve neuf neun nove negen девять девяти 九"},
        {10, "ten diez dix zehn dieci dez tien десять десяти 十"},
        {11, "eleven"},
        {12, "twelve dozen"},
        {13, "thirteen"},
        {14, "fourteen"},
        {15, "fifteen"},
        {16, "sixteen"},
        {17, "seventeen"},
        {18, "eighteen"},
        {19, "nineteen"},
        {20, "twenty veinte vingt zwanzig"},
        {30, "thirty treinta trente dreißig"},
        {40, "forty"},
        {50, "fifty cincuenta cinquante fünfzig 五十"},
        {60, "sixty"},
        {70, "seventy"},
        {80, "eighty"},
        {90, "ninety"},
        {100, "hundred cien hundert cento cem honderd сто ста 一百 百"},
        {1000, "thousand"},
    };
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        g_autofree char **words = g_strsplit(numbers[i].words, " ", -1);
        for (char **word = words; *word; word++)
            g_hash_table_insert(index, *word, GUINT_TO_POINTER(numbers[i].value));
    }
    return index;
}

guint number_word_value(const char *word) {
    static GOnce index = G_ONCE_INIT;
    return GPOINTER_TO_UINT(g_hash_table_lookup(g_once(&index, index_number_words, NULL), word));
}
