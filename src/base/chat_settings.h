// The settings of a chat client that go on to the model's service. No other member does, as a
// service may take one for a path, a template or another model.
#pragma once

#define CHAT_SETTINGS                                                                    \
    "top_p top_k min_p typical_p frequency_penalty presence_penalty repetition_penalty " \
    "repeat_penalty logit_bias stop seed reasoning_effort verbosity parallel_tool_calls user"
