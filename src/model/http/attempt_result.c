// What becomes of an attempt: its samples are kept, or it is retried, adapted or given up. The
// samples that are still missing go back in the queue as new parts.
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "model/http/client.h"
#include "model/http/truncation.h"

enum {
    MOST_GARBLED = 3,   // a server that speaks another protocol will not learn this one
    OUTAGE_AFTER = 3,   // calls given up in a row
    HOPELESS_AFTER = 8, // calls refused by a model that has never answered
    MOST_WARM_KEYS = 4096,
};

void client_queue_missing(Client *client, HttpCall *owner, guint first, guint count,
                          GList *before) {
    const Request *request = owner->call->request;
    CallPart *part = NULL;
    for (guint i = first; i < first + count; i++) {
        if (owner->call->reply->samples[i].finish != FINISH_MISSING) {
            part = NULL;
            continue;
        }
        if (!part) {
            part = g_new0(CallPart, 1);
            part->owner = owner;
            part->first = i;
            part->cache_key = client->dialect->cache_key(client->replicas.all->endpoint, request);
            owner->open_parts++;
            g_queue_insert_before(&client->waiting, before, part);
        }
        part->count++;
    }
}

void http_call_release(HttpCall *owner) {
    if (--owner->open_parts == 0) {
        owner->call->finished(owner->call);
        g_free(owner);
    }
}

void part_close(CallPart *part, GError *error) {
    Call *call = part->owner->call;
    if (error && (!call->error || error_is(error, ERROR_MODEL))) {
        g_clear_error(&call->error);
        call->error = g_steal_pointer(&error);
    }
    g_clear_error(&error);
    http_call_release(part->owner);
    g_free(part->cache_key);
    g_free(part);
}

static void say_once(Client *client, Call *call, const char *topic, const char *text) {
    if (g_hash_table_add(client->said, g_strdup(topic)))
        call->notice(call, NOTICE_OTHER, text);
}

static bool lacks_logprobs(const HttpAttempt *attempt) {
    const ReceivedChoice *choice = attempt->received.choices;
    return attempt->plan.request->want == WANT_WEIGHTS && choice->finish != FINISH_MISSING &&
           !choice->tokens && !choice->refused && !received_needs_room(&attempt->received, 0) &&
           !(choice->reasoning->len && !choice->text->len);
}

// A server that is answering earlier requests has the later ones in its queue, not lost.
static void excuse_later_requests(const Client *client, const CallPart *answered) {
    gint64 now = g_get_monotonic_time();
    for (guint i = 0; i < client->in_flight->len; i++) {
        const CallPart *other = client->in_flight->pdata[i];
        if (other->sent >= answered->sent && other->replica == answered->replica &&
            !other->attempt->has_begun)
            other->attempt->last_heard = now;
    }
}

// Leaves the sample missing, to be asked for once more, if reasoning took its place.
static bool keep_sample(Client *client, const CallPart *part, const Received *received,
                        guint index) {
    Call *call = part->owner->call;
    if (!received_needs_room(received, index))
        return received_sample(received, index, &call->reply->samples[part->first + index]);
    client->lessons.quirks.flags |= QUIRK_THINKS;
    g_autofree char *text = g_strdup_printf(
        "reasoning left no room for the reply; allowing %u tokens for it from now on (see --think)",
        reasoning_allowance(call->request, true));
    say_once(client, call, "thinks", text);
    return true;
}

// Returns how many samples the service completed.
static guint keep_samples(Client *client, const CallPart *part, const HttpAttempt *attempt) {
    Call *call = part->owner->call;
    const Received *received = &attempt->received;
    guint kept = 0;
    for (guint i = 0; i < part->count; i++)
        kept += keep_sample(client, part, received, i);
    if (!kept)
        return 0;
    if (kept == received->seen && kept < part->count && !attempt->is_stream) {
        client->lessons.quirks.most_samples = kept;
        say_once(client, call, "ignores n",
                 "the server returns fewer samples than asked; fetching the rest separately");
    }
    if (part->trial.most_samples && !g_hash_table_contains(client->said, ADAPT_FEWER_SAMPLES))
        say_once(client, call, "refuses n",
                 "the server takes one sample a request; fetching them separately");
    if (received->choices->says_reasoning)
        client->lessons.quirks.flags |= QUIRK_SAYS_REASONING;
    Lessons *lessons = part->owner->lessons;
    lessons->quirks = quirks_joined(lessons->quirks, part->trial);
    if (g_hash_table_size(client->warm) > MOST_WARM_KEYS)
        g_hash_table_remove_all(client->warm);
    if (part->cache_key)
        g_hash_table_insert(client->warm, g_strdup(part->cache_key),
                            g_memdup2(&part->sent, sizeof part->sent));
    client->given_up_in_a_row = 0;
    lessons->has_answered = client->lessons.has_answered = true;
    part->replica->failures = 0;
    rate_limit_succeeded(&client->rate_limit);
    excuse_later_requests(client, part);
    return kept;
}

static ErrorAction action_for_transfer(Client *client, CallPart *part, const HttpAttempt *attempt,
                                       CURLcode result) {
    if (attempt_is_oversized(attempt))
        return (ErrorAction){ACTION_FAIL_CALL, 0,
                             g_strdup_printf("the reply is larger than the limit of %d MiB",
                                             LIMIT_REPLY_BYTES >> 20)};
    if (!attempt->was_sent)
        return (ErrorAction){
            client->has_connected ? ACTION_RETRY : ACTION_STOP, 0,
            g_strdup_printf("cannot reach the server: %s", curl_easy_strerror(result))};
    if (result == CURLE_OPERATION_TIMEDOUT)
        return (ErrorAction){
            ACTION_RETRY, 0,
            g_strdup_printf("timed out: no reply for %g s", client->options.timeout)};
    if (result != CURLE_OK)
        return (ErrorAction){ACTION_RETRY, 0, g_strdup("the connection was dropped")};
    if (!attempt->is_garbled && (attempt->is_stream || attempt->received.seen))
        return (ErrorAction){ACTION_RETRY, 0, g_strdup("the reply broke off before its end")};
    g_autofree char *body = g_strdup(attempt->body->str);
    endpoint_redact(part->replica->endpoint, &body);
    g_autofree char *start = text_excerpt(body, 80);
    return (ErrorAction){
        ++part->garbled < MOST_GARBLED ? ACTION_RETRY : ACTION_FAIL_CALL, 0,
        g_strdup_printf("the reply is malformed, not a chat completion: %s", start)};
}

// A change that a client's refusal names holds for the rest of its run at once, so that the other
// samples need not wait for a trial.
static ErrorAction action_for_refusal(const Client *client, CallPart *part,
                                      const HttpAttempt *attempt, const Refusal *refusal) {
    Quirks change = {0};
    ErrorAction action = error_action_for(refusal, &attempt->plan, &change, &part->owner->limits);
    Quirks *changed = action.change && learns_alone(client, part->owner)
                          ? &part->owner->lessons->quirks
                          : &part->trial;
    *changed = quirks_joined(*changed, change);
    return action;
}

static GError *failure_of(const CallPart *part, ErrorCode code, const char *why) {
    GError *error =
        g_error_new(ERROR_DOMAIN, (int)code, "%s: %s", part->replica->endpoint->shown_url, why);
    error_set_retry_advice(error, part->retry_advice);
    return error;
}

static void give_up(Client *client, CallPart *part, ErrorCode code, const char *why) {
    part_close(part, failure_of(part, code, why));
}

static void give_up_as_bad_request(CallPart *part, const ErrorAction *action) {
    GError *error = failure_of(part, ERROR_BAD_REQUEST, action->message);
    error_set_subject(&error, action->member);
    part_close(part, error);
}

static void give_up_as_too_long(Client *client, CallPart *part, Overflow overflow,
                                const char *why) {
    Call *call = part->owner->call;
    if (!call->error)
        call->reply->overflow = overflow;
    give_up(client, part, ERROR_OVERFLOW, why);
}

// One failed call fails its thought. Enough of them in a row show that none will work.
static void count_and_give_up(Client *client, CallPart *part, guint enough, const char *why) {
    client->given_up_in_a_row += !part->owner->has_failed;
    part->owner->has_failed = true;
    give_up(client, part, client->given_up_in_a_row >= enough ? ERROR_MODEL : ERROR_CALL, why);
}

static void retry(Client *client, CallPart *part, const ErrorAction *action) {
    if (action->kind == ACTION_SLOW_DOWN)
        rate_limit_slow_down(&client->rate_limit, client->in_flight->len + 1, part->sent,
                             action->wait);
    if (part->retries == client->options.retries) {
        g_autofree char *why = g_strdup_printf("%s; gave up after %u attempt%s", action->message,
                                               part->retries + 1, text_plural(part->retries + 1));
        count_and_give_up(client, part, OUTAGE_AFTER, why);
        return;
    }
    double delay =
        rate_limit_retry_delay(++part->retries, action->wait, action->kind == ACTION_SLOW_DOWN);
    g_autofree char *text = g_strdup_printf("%s; retry %u of %u in %.1f s", action->message,
                                            part->retries, client->options.retries, delay);
    part->owner->call->notice(part->owner->call, NOTICE_RETRY, text);
    part->not_before = g_get_monotonic_time() + (gint64)(delay * G_USEC_PER_SEC);
    g_queue_push_head(&client->waiting, part);
}

// Going to each other replica once is no retry.
static bool fail_over(Client *client, CallPart *part, const ErrorAction *action) {
    Replicas *replicas = &client->replicas;
    Replica *failed = part->replica;
    gint64 now = g_get_monotonic_time();
    bool is_news = failed->down_until <= now;
    // What one client sends must not turn the others away from a replica.
    bool may_be_the_replica =
        action->kind != ACTION_ADAPT && action->kind != ACTION_OVERFLOW &&
        action->kind != ACTION_BAD_REQUEST &&
        !(action->kind == ACTION_FAIL_CALL && part->owner->call->is_for_client);
    if (!may_be_the_replica || !replicas_fail(replicas, failed, now) ||
        ++part->failovers >= replicas->count)
        return false;
    g_autofree char *text = g_strdup_printf("%s: %s; using another replica",
                                            failed->endpoint->shown_url, action->message);
    if (is_news)
        part->owner->call->notice(part->owner->call, NOTICE_OTHER, text);
    g_queue_push_head(&client->waiting, part);
    return true;
}

static void apply(Client *client, CallPart *part, const ErrorAction *action) {
    if (fail_over(client, part, action))
        return;
    switch (action->kind) {
    case ACTION_RETRY:
    case ACTION_SLOW_DOWN:
        retry(client, part, action);
        break;
    case ACTION_ADAPT:
        if (action->change)
            say_once(client, part->owner->call, action->change, action->message);
        g_queue_push_head(&client->waiting, part);
        break;
    case ACTION_OVERFLOW:
        give_up_as_too_long(client, part, action->overflow, action->message);
        break;
    case ACTION_BAD_REQUEST:
        give_up_as_bad_request(part, action);
        break;
    case ACTION_FAIL_CALL:
        if (client->lessons.has_answered)
            give_up(client, part, ERROR_CALL, action->message);
        else
            count_and_give_up(client, part, HOPELESS_AFTER, action->message);
        break;
    case ACTION_STOP:
        give_up(client, part, ERROR_MODEL, action->message);
        break;
    }
}

void client_end_attempt(Client *client, CallPart *part, CURLcode result) {
    Call *call = part->owner->call;
    HttpAttempt *attempt = g_steal_pointer(&part->attempt);
    const Received *received = &attempt->received;
    Refusal refusal;
    bool refused = attempt_was_refused(attempt, &refusal);
    bool turned_down = refused && refusal.status != 200;
    bool usable = !turned_down && !attempt->is_garbled && !attempt_is_oversized(attempt);
    bool useless = usable && lacks_logprobs(attempt);
    Overflow overflow = {0};
    g_autofree char *cut = usable ? truncation_detected(call->window, received, &overflow) : NULL;
    guint kept = usable && !useless && !cut ? keep_samples(client, part, attempt) : 0;
    Usage usage = received->seen || received->has_usage ? received_usage(received) : (Usage){0};
    usage.calls = attempt->was_sent;

    call->charge(call, plan_reservation(&attempt->plan), &usage,
                 attempt->was_sent && !turned_down && !received->has_usage);

    bool is_unwanted = call->cancelled || error_is(call->error, ERROR_MODEL);
    g_auto(ErrorAction) action = {0};
    if (!kept && !is_unwanted && !useless && !cut)
        action = refused ? action_for_refusal(client, part, attempt, &refusal)
                         : action_for_transfer(client, part, attempt, result);
    part->retry_advice = (RetryAdvice){action.shortage, action.wait};
    part->has_timed_out |= result == CURLE_OPERATION_TIMEDOUT;
    client->has_connected |= attempt->was_sent;
    bool has_relayed =
        call->request->is_relayed && (attempt->relay.text || attempt->relay.reasoning);
    attempt_free(attempt); // now, as its request may be gone once the part is closed

    if (kept) {
        client_queue_missing(client, part->owner, part->first, part->count + part->withheld,
                             client->waiting.head);
        part_close(part, NULL);
    } else if (is_unwanted) {
        give_up(client, part, ERROR_CANCELLED, "cancelled");
    } else if (cut) {
        give_up_as_too_long(client, part, overflow, cut);
    } else if (has_relayed) { // another attempt would say it all again
        give_up(client, part, ERROR_CALL, action.message);
    } else if (useless) {
        give_up(client, part, ERROR_MODEL, want_missing_advice(call->request->want));
    } else {
        apply(client, part, &action);
    }
}
