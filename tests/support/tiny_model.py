"""Writes tiny GGUF models from a seed, the same on every machine. They know no language."""

import random
import struct

CHATML = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message['role'] + '\\n' + message['content'] + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)
NORMAL, UNKNOWN, CONTROL, USER_DEFINED, BYTE = 1, 2, 3, 4, 6
BEGIN, END = "<s>", "<|im_end|>"
ALIGNMENT = 32


def spelt(value):
    """A metadata value as its GGUF type and its bytes."""
    if isinstance(value, bool):
        return 7, struct.pack("<?", value)
    if isinstance(value, int):
        return 4, struct.pack("<I", value)
    if isinstance(value, float):
        return 6, struct.pack("<f", value)
    if isinstance(value, str):
        return 8, struct.pack("<Q", len(value.encode())) + value.encode()
    kind = 5 if isinstance(value[0], int) else spelt(value[0])[0]
    return 9, struct.pack("<IQ", kind, len(value)) + b"".join(spelt(item)[1] for item in value)


def padded(data):
    return data + bytes(-len(data) % ALIGNMENT)


def gguf(metadata, tensors):
    """`tensors` maps a name to its shape, fastest dimension first, and its values."""
    head = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata))
    for key, value in metadata.items():
        kind, data = spelt(value)
        head += spelt(key)[1] + struct.pack("<I", kind) + data
    body = b""
    for name, (shape, values) in tensors.items():
        head += spelt(name)[1] + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, 0, len(body))
        body += padded(struct.pack(f"<{len(values)}f", *values))
    return padded(head) + body


def vocabulary(words=(), controls=()):
    """Every byte is a token, and so is each of the words, wherever it stands."""
    tokens = {"<unk>": UNKNOWN, BEGIN: CONTROL, END: CONTROL, "<|im_start|>": CONTROL, "▁": NORMAL}
    tokens |= {f"<0x{byte:02X}>": BYTE for byte in range(256)}
    return tokens | dict.fromkeys(words, USER_DEFINED) | dict.fromkeys(controls, CONTROL)


def metadata(architecture, settings, tokens, template):
    settings = {"context_length": 8192, "attention.layer_norm_rms_epsilon": 1e-5} | settings
    return {
        "general.architecture": architecture,
        **{f"{architecture}.{key}": value for key, value in settings.items()},
        "tokenizer.ggml.model": "llama",
        "tokenizer.ggml.tokens": list(tokens),
        "tokenizer.ggml.scores": [0.0] * len(tokens),
        "tokenizer.ggml.token_type": list(tokens.values()),
        "tokenizer.ggml.bos_token_id": list(tokens).index(BEGIN),
        "tokenizer.ggml.eos_token_id": list(tokens).index(END),
        "tokenizer.ggml.add_space_prefix": False,
        "tokenizer.chat_template": template,
    }


def attention_layer(width):
    square = dict.fromkeys(["attn_q", "attn_k", "attn_v", "attn_output"], (width, width))
    return {"attn_norm": (width,)} | square | feed_forward(width)


def feed_forward(width):
    square = dict.fromkeys(["ffn_gate", "ffn_up", "ffn_down"], (width, width))
    return {"ffn_norm": (width,)} | square


def transformer(width):
    settings = {"feed_forward_length": width, "attention.head_count": 2}
    return "llama", settings, "output_norm", [attention_layer(width)]


def shapes_of(layers, last_norm, width, tokens):
    shapes = {"token_embd": (width, len(tokens)), last_norm: (width,)}
    shapes["output"] = (width, len(tokens))
    for index, layer in enumerate(layers):
        shapes |= {f"blk.{index}.{name}": shape for name, shape in layer.items()}
    return {f"{name}.weight": shape for name, shape in shapes.items()}


def size(shape):
    return shape[0] * (shape[1] if shape[1:] else 1)


def random_model(kind=transformer, template=CHATML, seed=0):
    width, tokens, chance = 32, vocabulary(), random.Random(seed)
    architecture, settings, last_norm, layers = kind(width)
    settings |= {"embedding_length": width, "block_count": len(layers)}

    def values(name, shape):
        return [1.0 if "norm" in name else chance.random() - 0.5 for _ in range(size(shape))]

    shapes = shapes_of(layers, last_norm, width, tokens)
    tensors = {name: (shape, values(name, shape)) for name, shape in shapes.items()}
    return gguf(metadata(architecture, settings, tokens, template), tensors)
