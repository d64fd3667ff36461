#include "model/hub/download.h"

#include "base/error.h"
#include "base/pattern.h"
#include "model/http/curl_setup.h"
#include "model/http/rate_limit.h"
#include "model/hub/files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    STALL_SECONDS = 300,
    MOST_FRUITLESS_TRIES = 3,
    MOST_RETRIES = 5,
    LONGEST_WAIT_SECONDS = 310
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

typedef struct {
    Download *download;
    FILE *file;
    gint64 have, size;
    guint retries;
} Transfer;

static bool advance(const Transfer *transfer, const char *label, gint64 done) {
    const Observer *observer = transfer->download->observer;
    return observer->advance(observer->payload, label, done, transfer->size);
}

static int report(void *payload, curl_off_t total, curl_off_t now, curl_off_t up_total,
                  curl_off_t up_now) {
    const Transfer *transfer = payload;
    return !advance(transfer, transfer->download->label, transfer->have);
}

static CURL *easy_for(Transfer *transfer) {
    CURL *easy = curl_handle_new(transfer->download->url);
    curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(easy, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(easy, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, report);
    curl_easy_setopt(easy, CURLOPT_XFERINFODATA, transfer);
    if (transfer->download->token) {
        curl_easy_setopt(easy, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(easy, CURLOPT_XOAUTH2_BEARER, transfer->download->token);
    }
    return easy;
}

// The hub says when its limit of five minutes ends as `RateLimit: "api";r=0;t=SECONDS`.
static double asked_wait(CURL *easy) {
    PATTERN(reset, ";\\s*r=0;\\s*t=(\\d{1,9})");
    const char *limit = curl_reply_header(easy, "ratelimit");
    g_autofree char *seconds = g_str_is_ascii(limit) ? pattern_first(&reset, limit, 1) : NULL;
    return seconds ? g_ascii_strtod(seconds, NULL) : curl_asked_wait(easy);
}

// Returns false when it is cancelled.
static bool wait_to_retry(Transfer *transfer, double asked) {
    const Observer *observer = transfer->download->observer;
    double delay = rate_limit_retry_delay(++transfer->retries, asked, true);
    g_autofree char *text =
        g_strdup_printf("the hub answered HTTP %ld; retry %u of %d in %.1f s",
                        transfer->download->status, transfer->retries, MOST_RETRIES, delay);
    observer->notice(observer->payload, text);
    for (gint64 end = g_get_monotonic_time() + (gint64)(delay * G_USEC_PER_SEC);
         g_get_monotonic_time() < end; g_usleep(G_USEC_PER_SEC / 50))
        if (!advance(transfer, transfer->download->label, transfer->have))
            return false;
    return true;
}

static CURLcode perform(Transfer *transfer, CURL *easy) {
    Download *download = transfer->download;
    for (;;) {
        CURLcode code = curl_easy_perform(easy);
        curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &download->status);
        download->is_gated = strcmp(curl_reply_header(easy, "x-error-code"), "GatedRepo") == 0;
        if (code != CURLE_HTTP_RETURNED_ERROR ||
            (download->status != 429 && download->status < 500) ||
            transfer->retries == MOST_RETRIES || asked_wait(easy) > LONGEST_WAIT_SECONDS)
            return code;
        if (!wait_to_retry(transfer, asked_wait(easy)))
            return CURLE_ABORTED_BY_CALLBACK;
    }
}

static bool fail_transfer(const Download *download, CURLcode code, GError **error) {
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return fail(error, ERROR_CANCELLED, "interrupted");
    g_autofree char *url = url_for_display(download->url);
    if (code == CURLE_HTTP_RETURNED_ERROR)
        return fail(error, ERROR_MODEL, "%s answered HTTP %ld%s", url, download->status,
                    download->status == 429
                        ? ": too many requests; try later, or log in for a higher limit"
                        : "");
    return fail(error, ERROR_MODEL, "cannot download %s: %s", url, curl_easy_strerror(code));
}

GString *download_text(Download *download, char **next, GError **error) {
    PATTERN(next_link, "<([^>]+)>\\s*;\\s*rel=\"?next");
    Transfer transfer = {.download = download};
    g_autoptr(CURL) easy = easy_for(&transfer);
    g_autoptr(GString) text = g_string_new(NULL);
    curl_collect_body(easy, text);
    CURLcode code = perform(&transfer, easy);
    const char *links = curl_reply_header(easy, "link");
    *next = g_str_is_ascii(links) ? pattern_first(&next_link, links, 1) : NULL;
    if (code == CURLE_OK)
        return g_steal_pointer(&text);
    fail_transfer(download, code, error);
    return NULL;
}

static size_t append_to_file(char *bytes, size_t one, size_t size, void *payload) {
    Transfer *transfer = payload;
    if (transfer->have + (gint64)size > transfer->size) {
        errno = EFBIG;
        return 0;
    }
    size_t written = fwrite(bytes, 1, size, transfer->file);
    transfer->have += (gint64)written;
    return written;
}

static void start_over(Transfer *transfer) {
    if (fflush(transfer->file) == 0 && ftruncate(fileno(transfer->file), 0) == 0)
        transfer->have = 0;
}

static bool fetch_rest(Transfer *transfer, const char *part, GError **error) {
    for (int fruitless = 0; transfer->have < transfer->size;) {
        gint64 had = transfer->have;
        g_autoptr(CURL) easy = easy_for(transfer);
        curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, append_to_file);
        curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
        curl_easy_setopt(easy, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)had);
        CURLcode code = perform(transfer, easy);
        if (code == CURLE_WRITE_ERROR || fflush(transfer->file) != 0)
            return fail(error, ERROR_MODEL, "cannot write %s: %s", part, file_error_text(errno));
        if (code == CURLE_RANGE_ERROR) // the server cannot resume
            start_over(transfer);
        fruitless += transfer->have <= had;
        if (code == CURLE_ABORTED_BY_CALLBACK || code == CURLE_HTTP_RETURNED_ERROR ||
            fruitless == MOST_FRUITLESS_TRIES)
            return fail_transfer(transfer->download, code ? code : CURLE_PARTIAL_FILE, error);
    }
    return true;
}

static bool verify(Transfer *transfer, const char *part, const char *sha256, GError **error) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    if (!model_file_hash(part, checksum, "verifying the download", transfer->download->observer,
                         error))
        return false;
    if (strcmp(g_checksum_get_string(checksum), sha256) == 0)
        return true;
    start_over(transfer);
    return fail(error, ERROR_MODEL, "the download arrived damaged and was discarded; try again");
}

bool download_file(Download *download, const char *path, gint64 size, const char *sha256,
                   GError **error) {
    // A part is named after its content, so one of an older upload is never continued.
    g_autofree char *part = g_strdup_printf("%s.%.12s.part", path, sha256 ? sha256 : "any");
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0755);
    g_autoptr(FILE) file = fopen(part, "a+be");
    if (!file)
        return fail(error, ERROR_MODEL, "cannot write %s: %s", part, file_error_text(errno));
    Transfer transfer = {download, file, 0, size};
    while (flock(fileno(file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (!advance(&transfer, "waiting for another download of this model", 0))
            return fail(error, ERROR_CANCELLED, "interrupted");
        g_usleep(G_USEC_PER_SEC / 10);
    }
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_unlink(part);
        return true;
    }
    transfer.have = lseek(fileno(file), 0, SEEK_END);
    if (transfer.have > size)
        start_over(&transfer);
    if (!fetch_rest(&transfer, part, error) || (sha256 && !verify(&transfer, part, sha256, error)))
        return false;
    return (fsync(fileno(file)) == 0 && g_rename(part, path) == 0) ||
           fail(error, ERROR_MODEL, "cannot write %s: %s", path, file_error_text(errno));
}
