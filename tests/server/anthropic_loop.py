"""A tool loop of three turns by the Anthropic SDK, which test_agents.py runs.

Usage: anthropic_loop.py [whole|stream MODEL]... It prints a line of JSON for each loop.
"""

import json
import sys

import anthropic

FILES = {
    "start.txt": "The password is not here. Now call read_file with the path vault.txt.",
    "vault.txt": "The password is marmalade.",
}
TOOL = {
    "name": "read_file",
    "description": "Gives the text of a file.",
    "input_schema": {
        "type": "object",
        "properties": {"path": {"type": "string", "description": "The file's name."}},
        "required": ["path"],
    },
}
MOST_TURNS = 6


def result_of(call):
    text = FILES.get(call.input.get("path"))
    content = {"content": text or "There is no such file.", "is_error": not text}
    return {"type": "tool_result", "tool_use_id": call.id, **content}


def loop(client, model, streams):
    question = "Read the file start.txt, do what it says, and tell me the password."
    request = {
        "model": model,
        "system": [{"type": "text", "text": "Use the tool to read files. Never guess their text."}],
        "tools": [TOOL],
        "messages": [{"role": "user", "content": question}],
        "thinking": {"type": "adaptive"},
    }
    counted = client.messages.count_tokens(**request).input_tokens
    request |= {"max_tokens": 1024, "extra_body": {"temperature": 0}}
    paths, used = [], []
    for _ in range(MOST_TURNS):
        if streams:
            with client.messages.stream(**request) as stream:
                reply = stream.get_final_message()
        else:
            reply = client.messages.create(**request)
        used.append([reply.usage.input_tokens, reply.usage.cache_read_input_tokens])
        calls = [block for block in reply.content if block.type == "tool_use"]
        if reply.stop_reason != "tool_use":
            break
        paths += [call.input.get("path") for call in calls]
        request["messages"] += [
            {"role": "assistant", "content": reply.content},
            {"role": "user", "content": [result_of(call) for call in calls]},
        ]
    text = "".join(block.text for block in reply.content if block.type == "text")
    return {"paths": paths, "text": text, "counted": counted, "new_and_cached_tokens": used}


def main():
    client = anthropic.Anthropic(_strict_response_validation=True, timeout=900)
    assert "chat/io" in {model.id for model in client.models.list()}
    try:
        client.with_options(api_key="wrong").models.list()
        sys.exit("a wrong key was taken")
    except anthropic.AuthenticationError as refusal:
        assert refusal.body["error"]["type"] == "authentication_error"
    for way, model in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        print(json.dumps(loop(client, model, way == "stream")))


if __name__ == "__main__":
    main()
