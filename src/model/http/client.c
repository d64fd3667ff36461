// One thread drives libcurl multi, and decides which waiting request goes out next.
//
// A call is queued as parts, each a run of its missing samples. The queue is in the order of the
// runs' turns. A part goes out when the rate limit has room, its retry is due, no other request is
// writing its prefix to the cache or trying out a change, and the budget admits it. Samples beyond
// what the service or the budget takes at once stay in the queue as a new part.
#include "model/http/client.h"

#include "base/error.h"
#include "model/http/truncation.h"

#include <signal.h>

enum {
    IDLE_MS = 1000,
    CACHE_LIFE_SECONDS = 240,          // Anthropic keeps a prefix for five minutes
    LONGEST_UNSTREAMED_TOKENS = 20000, // Anthropic demands a stream for longer replies
};

static Lessons *lessons_for(Client *client, Call *call) {
    if (!call->is_for_client && !call->request->chat)
        return &client->lessons;
    if (!*call->run_state)
        *call->run_state = g_new0(Lessons, 1);
    return *call->run_state;
}

// Runs take turns, so that a wide search keeps no other waiting behind all of its calls.
static void accept_call(Client *client, Call *call) {
    *call->last_turn = MAX(*call->last_turn, client->turn) + 1;
    HttpCall *owner = g_new(HttpCall, 1);
    *owner = (HttpCall){.call = call,
                        .lessons = lessons_for(client, call),
                        .open_parts = 1,
                        .turn = *call->last_turn};
    GList *before = NULL;
    for (GList *link = client->waiting.tail;
         link && ((CallPart *)link->data)->owner->turn > owner->turn; link = link->prev)
        before = link;
    g_autofree char *refusal =
        truncation_foreseen(call->window, call->request, &call->reply->overflow);
    if (refusal)
        fail(&call->error, ERROR_OVERFLOW, "%s", refusal);
    else
        client_queue_missing(client, owner, 0, call->reply->count, before);
    http_call_release(owner);
}

static bool is_unwanted(const CallPart *part) {
    const Call *call = part->owner->call;
    return call->cancelled || error_is(call->error, ERROR_MODEL);
}

static void close_cancelled(CallPart *part) {
    part_close(part, g_error_new_literal(ERROR_DOMAIN, ERROR_CANCELLED, "cancelled"));
}

static void end_transfer(Client *client, CallPart *part, CURLcode result) {
    curl_multi_remove_handle(client->multi, part->attempt->easy);
    g_ptr_array_remove_fast(client->in_flight, part);
    part->replica->in_flight--;
    client_end_attempt(client, part, result);
}

static void drop_cancelled(Client *client) {
    for (guint i = client->in_flight->len; i-- > 0;)
        if (is_unwanted(client->in_flight->pdata[i]))
            end_transfer(client, client->in_flight->pdata[i], CURLE_ABORTED_BY_CALLBACK);
    for (GList *link = client->waiting.head, *next; link; link = next) {
        next = link->next;
        CallPart *part = link->data;
        if (is_unwanted(part)) {
            g_queue_delete_link(&client->waiting, link);
            close_cancelled(part);
        }
    }
}

// Returns whether the back end is still open.
static bool read_inbox(Client *client) {
    monitor_enter(&client->monitor);
    GQueue calls = client->inbox;
    bool look_for_cancelled = client->look_for_cancelled;
    bool closing = client->closing;
    g_queue_init(&client->inbox);
    client->look_for_cancelled = false;
    monitor_leave(&client->monitor);
    for (Call *call; (call = g_queue_pop_head(&calls));)
        accept_call(client, call);
    if (look_for_cancelled)
        drop_cancelled(client);
    return !closing;
}

static bool cache_is_warm(const Client *client, const CallPart *part, gint64 now) {
    const gint64 *since =
        part->cache_key ? g_hash_table_lookup(client->warm, part->cache_key) : NULL;
    return !part->cache_key || (since && now - *since < CACHE_LIFE_SECONDS * G_USEC_PER_SEC);
}

// Requests with a common prefix all miss the cache unless one has begun before the others go.
static bool waits_for_cache(const Client *client, const CallPart *part, gint64 now) {
    if (cache_is_warm(client, part, now))
        return false;
    for (guint i = 0; i < client->in_flight->len; i++) {
        const CallPart *other = client->in_flight->pdata[i];
        if (g_strcmp0(other->cache_key, part->cache_key) == 0)
            return !other->attempt->has_begun;
    }
    return false;
}

static bool is_on_trial(const CallPart *part) {
    return !quirks_include(part->owner->lessons->quirks, part->trial);
}

// A refused request counts against a cap on calls like any other. So of the requests that learn
// together, one at a time tries out a change, and a first wave leaves enough of a cap for that.
static bool waits_for_trial(const Client *client, const CallPart *part) {
    enum { SPARE_CALLS = 3 };
    Call *call = part->owner->call;
    const Lessons *lessons = part->owner->lessons;
    if (lessons->has_answered && !is_on_trial(part))
        return false;
    bool has_company = false;
    for (guint i = 0; i < client->in_flight->len; i++) {
        const CallPart *other = client->in_flight->pdata[i];
        if (other->owner->lessons != lessons)
            continue;
        if (is_on_trial(other))
            return true;
        has_company = true;
    }
    return !lessons->has_answered && has_company && call->calls_left(call) <= SPARE_CALLS;
}

static guint within(guint wanted, guint limit) {
    return limit ? MIN(wanted, limit) : wanted;
}

static RequestPlan plan_request(const Client *client, const CallPart *part, gint64 now) {
    const Request *request = part->owner->call->request;
    Quirks quirks =
        quirks_joined(quirks_joined(client->lessons.quirks, part->owner->lessons->quirks),
                      quirks_joined(part->trial, part->owner->limits));
    if (request->chat && request->has_clients_limit) // whatever room other requests have needed
        quirks.flags &= ~(guint)QUIRK_THINKS;
    guint allowance = reasoning_allowance(request, quirks.flags & QUIRK_THINKS);
    if (allowance)
        allowance = MAX(allowance, client->dialect->least_allowance);
    RequestPlan plan = {.request = request,
                        .first = part->first,
                        .count = within(part->count + part->withheld, quirks.most_samples),
                        .max_tokens = within(request->max_tokens + allowance, quirks.most_tokens),
                        .allowance = allowance,
                        .quirks = quirks,
                        .is_clients = learns_alone(client, part->owner)};
    // A whole reply that took too long may only have been long, which a stream will show.
    plan.stream =
        !plan_has(&plan, QUIRK_NO_STREAM) &&
        (client->options.stream || request->watch.open || request->is_relayed ||
         request->is_previewed || (plan.is_clients && part->has_timed_out) ||
         !cache_is_warm(client, part, now) ||
         (client->dialect == &anthropic_dialect && plan.max_tokens > LONGEST_UNSTREAMED_TOKENS));
    return plan;
}

static void launch(Client *client, CallPart *part, RequestPlan *plan, gint64 now) {
    part->replica = replicas_pick(&client->replicas, plan->request->affinity, now);
    part->replica->in_flight++;
    plan->endpoint = part->replica->endpoint;
    part->count = plan->count;
    part->sent = now;
    client->turn = MAX(client->turn, part->owner->turn);
    part->attempt = attempt_new(plan, client->dialect, client->escaped, part->replica->headers,
                                part->owner->call, part);
    g_ptr_array_add(client->in_flight, part);
    curl_multi_add_handle(client->multi, part->attempt->easy);
}

// Returns when the next waiting part is due.
static gint64 launch_ready(Client *client, gint64 now) {
    gint64 due =
        client->rate_limit.paused_until > now ? client->rate_limit.paused_until : G_MAXINT64;
    for (GList *link = client->waiting.head, *next;
         link && rate_limit_allows(&client->rate_limit, client->in_flight->len, now); link = next) {
        CallPart *part = link->data;
        next = link->next;
        if (is_unwanted(part)) {
            g_queue_delete_link(&client->waiting, link);
            close_cancelled(part);
        } else if (part->not_before > now) {
            due = MIN(due, part->not_before);
        } else if (!waits_for_cache(client, part, now) && !waits_for_trial(client, part)) {
            RequestPlan plan = plan_request(client, part, now);
            Reservation reservation = plan_reservation(&plan);
            Admission admission = part->owner->call->reserve(part->owner->call, &reservation);
            if (admission == ADMIT_LATER)
                return MIN(due, now + ADMIT_AGAIN_USEC);
            if (admission == ADMIT_NEVER) {
                g_queue_delete_link(&client->waiting, link);
                part_close(part, NULL);
                continue;
            }
            plan.count = reservation.samples;
            guint rest = part->count + part->withheld - plan.count;
            part->withheld = is_on_trial(part) ? rest : 0;
            client_queue_missing(client, part->owner, part->first + plan.count,
                                 rest - part->withheld, next);
            next = link->next;
            g_queue_delete_link(&client->waiting, link);
            launch(client, part, &plan, now);
        }
    }
    return due;
}

// Returns when the next request in flight will have stalled.
static gint64 give_up_on_stalled(Client *client, gint64 now) {
    gint64 due = G_MAXINT64;
    for (guint i = client->in_flight->len; i-- > 0;) {
        CallPart *part = client->in_flight->pdata[i];
        gint64 deadline =
            part->attempt->last_heard + (gint64)(client->options.timeout * G_USEC_PER_SEC);
        due = MIN(due, deadline);
        if (deadline <= now)
            end_transfer(client, part, CURLE_OPERATION_TIMEDOUT);
    }
    return due;
}

static void transfer(Client *client) {
    int count = 0;
    curl_multi_perform(client->multi, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(client->multi, &count));) {
        void *part = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &part);
        end_transfer(client, part, message->data.result);
    }
}

static void *serve(void *payload) {
    Client *client = payload;
    sigset_t broken_pipe; // TLS libraries raise it when a server has hung up
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, NULL);
    while (read_inbox(client)) {
        transfer(client);
        gint64 now = g_get_monotonic_time();
        gint64 stall = give_up_on_stalled(client, now);
        gint64 launch = launch_ready(client, now);
        gint64 wait_ms = (MIN(stall, launch) - now) / 1000 + 1;
        curl_multi_poll(client->multi, NULL, 0, (int)CLAMP(wait_ms, 0, IDLE_MS), NULL);
    }
    return NULL;
}

static void http_submit(Backend *backend, Call *const *calls, guint count) {
    Client *client = (Client *)backend;
    HOLDING(&client->monitor);
    for (guint i = 0; i < count; i++)
        g_queue_push_tail(&client->inbox, calls[i]);
    curl_multi_wakeup(client->multi);
}

static void http_wake(Backend *backend) {
    Client *client = (Client *)backend;
    HOLDING(&client->monitor);
    client->look_for_cancelled = true;
    curl_multi_wakeup(client->multi);
}

static void http_close(Backend *backend) {
    Client *client = (Client *)backend;
    monitor_enter(&client->monitor);
    client->closing = true;
    curl_multi_wakeup(client->multi);
    monitor_leave(&client->monitor);
    pthread_join(client->thread, NULL);
    curl_multi_cleanup(client->multi);
    for (guint i = 0; i < client->replicas.count; i++)
        curl_slist_free_all(client->replicas.all[i].headers);
    g_free(client->replicas.all);
    g_ptr_array_unref(client->in_flight);
    g_hash_table_unref(client->warm);
    g_hash_table_unref(client->said);
    g_hash_table_unref(client->escaped);
    monitor_clear(&client->monitor);
    g_free(client);
}

Backend *client_open(const GPtrArray *endpoints, const BackendOptions *options) {
    const Endpoint *endpoint = endpoints->pdata[0];
    curl_start();
    Client *client = g_new0(Client, 1);
    client->backend = (Backend){http_submit, http_wake, http_close};

    client->dialect =
        endpoint->service->dialect == DIALECT_ANTHROPIC ? &anthropic_dialect : &openai_dialect;
    client->options = *options;
    client->replicas.all = g_new(Replica, endpoints->len);
    client->replicas.count = endpoints->len;
    client->replicas.share = MAX(options->concurrency / endpoints->len, 1);
    for (guint i = 0; i < endpoints->len; i++)
        client->replicas.all[i] =
            (Replica){endpoints->pdata[i], attempt_headers(endpoints->pdata[i], client->dialect)};
    client->multi = curl_multi_init();
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS,
                      (long)options->concurrency * endpoints->len);
    client->lessons.quirks = endpoint->service->quirks;
    client->rate_limit = rate_limit_new(options->concurrency);
    client->in_flight = g_ptr_array_new();
    client->warm = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    client->escaped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    client->said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    monitor_init(&client->monitor);
    client->thread = thread_start(serve, client);
    return &client->backend;
}
