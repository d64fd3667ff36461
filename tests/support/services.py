"""How each service is pointed at a loopback server, and the replies of Anthropic's dialect."""

from support.server import Response, events

KEY = "sk-test-0123456789abcdef"

# The variable for its address, the one for its key, and the path that the address ends in.
SERVICES = {
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_KEY", "/v1"),
    "azure": ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", ""),
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", ""),
    "gemini": ("GEMINI_BASE_URL", "GEMINI_API_KEY", "/v1beta/openai"),
    "openrouter": ("OPENROUTER_BASE_URL", "OPENROUTER_API_KEY", "/api/v1"),
    "deepseek": ("DEEPSEEK_BASE_URL", "DEEPSEEK_API_KEY", ""),
    "groq": ("GROQ_BASE_URL", "GROQ_API_KEY", ""),
    "ollama": ("OLLAMA_HOST", None, ""),
    "vllm": ("VLLM_BASE_URL", "VLLM_API_KEY", "/v1"),
    "sglang": ("SGLANG_BASE_URL", "SGLANG_API_KEY", "/v1"),
    "llama-server": ("LLAMA_BASE_URL", "LLAMA_API_KEY", "/v1"),
}


def environment(service, server):
    address, key, path = SERVICES[service]
    variables = {address: server.origin + path, "RECKON_MODEL": f"{service}/m"}
    return variables | ({key: KEY} if key else {})


def anthropic_message(request, text):
    if not request.body.get("stream"):
        usage = {"input_tokens": 10, "output_tokens": 5}
        content = [{"type": "text", "text": text}]
        return Response({"content": content, "stop_reason": "end_turn", "usage": usage})
    return events(
        {"type": "message_start", "message": {"usage": {"input_tokens": 10, "output_tokens": 1}}},
        {"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "Hm, 9."}},
        *({"type": "content_block_delta", "delta": {"text": letter}} for letter in text),
        {
            "type": "message_delta",
            "delta": {"stop_reason": "end_turn"},
            "usage": {"output_tokens": 5},
        },
        {"type": "message_stop"},
    )
