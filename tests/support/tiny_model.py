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
    """`tensors` maps a name to its shape, fastest dimension first, and its values: floats, or the
    number of a quantised type and its bytes."""
    head = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata))
    for key, value in metadata.items():
        kind, data = spelt(value)
        head += spelt(key)[1] + struct.pack("<I", kind) + data
    body = b""
    for name, (shape, values) in tensors.items():
        if not isinstance(values, tuple):
            values = 0, struct.pack(f"<{len(values)}f", *values)
        head += spelt(name)[1]
        head += struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, values[0], len(body))
        body += padded(values[1])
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


def deep(width):
    """Eight layers, so that each depth that a judge can read is another."""
    architecture, settings, last_norm, layers = transformer(width)
    return architecture, settings, last_norm, layers * 8


def shapes_of(layers, last_norm, width, tokens):
    shapes = {"token_embd": (width, len(tokens)), last_norm: (width,)}
    shapes["output"] = (width, len(tokens))
    for index, layer in enumerate(layers):
        shapes |= {f"blk.{index}.{name}": shape for name, shape in layer.items()}
    return {
        name if name.endswith(("bias", "ssm_a", "ssm_d")) else f"{name}.weight": shape
        for name, shape in shapes.items()
    }


def size(shape):
    return shape[0] * (shape[1] if shape[1:] else 1)


def random_model(kind=transformer, template=CHATML, seed=0, endless=False):
    """An endless one gives the end of a turn a middling logit, which top-k never lets through."""
    width, tokens, chance = 32, vocabulary(), random.Random(seed)
    architecture, settings, last_norm, layers = kind(width)
    settings |= {"embedding_length": width, "block_count": len(layers)}

    def values(name, shape):
        if name.endswith("ssm_a"):  # the state must decay, and slowly
            return [-chance.random() / 20 for _ in range(size(shape))]
        return [1.0 if "norm" in name else chance.random() - 0.5 for _ in range(size(shape))]

    shapes = shapes_of(layers, last_norm, width, tokens)
    tensors = {name: (shape, values(name, shape)) for name, shape in shapes.items()}
    if endless:
        row = list(tokens).index(END) * width
        tensors["output.weight"][1][row : row + width] = [0.0] * width
    return gguf(metadata(architecture, settings, tokens, template), tensors)


def quantisable_model():
    """Wide enough for the blocks of every quantised type, with its weights scaled to suit."""
    width, chance = 256, random.Random(0)
    tokens = vocabulary(
        [f"<{i}>" for i in range(27)]
    )  # 288 in all, a multiple of the kernels' tiles
    architecture, settings, last_norm, layers = transformer(width)
    settings |= {"embedding_length": width, "block_count": 1, "attention.head_count": 4}
    tensors = {
        name: (
            shape,
            [1.0 if "norm" in name else chance.gauss(0, 0.06) for _ in range(size(shape))],
        )
        for name, shape in shapes_of(layers, last_norm, width, tokens).items()
    }
    return gguf(metadata(architecture, settings, tokens, CHATML), tensors)


# For each type: its number, the weights in a block, and a block's bytes as a format of `struct`
# with its values. A whole number stands for that many random bytes.
QUANTISED = {
    "Q4_0": (2, 32, "<e16s", [1e-2, 16]),
    "Q8_0": (8, 32, "<e32s", [8e-4, 32]),
    "Q4_K": (12, 256, "<ee140s", [2e-4, 15e-4, 140]),
    "Q5_K": (13, 256, "<ee172s", [1e-4, 15e-4, 172]),
    "Q6_K": (14, 256, "<208se", [208, 4e-5]),
}


def quantised_model(type_name, kind=transformer, extra=None):
    """Its matrices are random blocks of that type, and its output shares the embedding's."""
    width, tokens, chance = 256, vocabulary(), random.Random(0)
    number, weights, layout, parts = QUANTISED[type_name]
    architecture, settings, last_norm, layers = kind(width)
    settings |= {"embedding_length": width, "block_count": len(layers)} | (extra or {})

    def block():
        return struct.pack(layout, *(chance.randbytes(p) if p >= 1 else p for p in parts))

    def values(shape):
        if len(shape) == 1 or shape[0] % weights:
            return [1.0] * size(shape)
        return number, b"".join(block() for _ in range(size(shape) // weights))

    shapes = shapes_of(layers, last_norm, width, tokens)
    del shapes["output.weight"]
    tensors = {name: (shape, values(shape)) for name, shape in shapes.items()}
    return gguf(metadata(architecture, settings, tokens, CHATML), tensors)


def windowed(width):
    """As Gemma 3: five layers that see only the last 32 tokens, and one that sees all."""
    settings = {"feed_forward_length": width, "attention.head_count": 2}
    settings["attention.sliding_window"] = 32
    layer = attention_layer(width)
    layer |= dict.fromkeys(["post_attention_norm", "post_ffw_norm"], (width,))
    layer |= dict.fromkeys(["attn_q_norm", "attn_k_norm"], (width // 2,))
    return "gemma3", settings, "output_norm", [layer] * 6


def hybrid(width):
    """As LFM2: convolutions, which keep a state, around a layer of attention."""
    settings = {"feed_forward_length": width, "attention.head_count": 2, "shortconv.l_cache": 3}
    settings["attention.head_count_kv"] = [0, 2, 0]
    convolution = feed_forward(width) | {
        "attn_norm": (width,),
        "shortconv.conv": (3, width),
        "shortconv.in_proj": (width, 3 * width),
        "shortconv.out_proj": (width, width),
    }
    norms = dict.fromkeys(["attn_q_norm", "attn_k_norm"], (width // 2,))
    layers = [convolution, attention_layer(width) | norms, convolution]
    return "lfm2", settings, "token_embd_norm", layers


def recurrent(width):
    """As Mamba: no attention at all."""
    inner = 2 * width
    sizes = {"conv_kernel": 4, "inner_size": inner, "state_size": 16, "time_step_rank": 4}
    layer = {
        "attn_norm": (width,),
        "ssm_in": (width, 2 * inner),
        "ssm_conv1d": (4, inner),
        "ssm_conv1d.bias": (inner,),
        "ssm_x": (inner, 4 + 2 * 16),
        "ssm_dt": (4, inner),
        "ssm_dt.bias": (inner,),
        "ssm_a": (16, inner),
        "ssm_d": (inner,),
        "ssm_out": (inner, width),
    }
    return "mamba", {f"ssm.{key}": n for key, n in sizes.items()}, "output_norm", [layer, layer]


def bigram_model(rules, template=CHATML, controls=(), extra=None):
    """Its next token depends on the last alone. `rules` maps a token, or None for all others, to
    the logits of what may follow. All that they name become tokens. `extra` is more metadata."""
    width, named = 32, [*rules, *(word for logits in rules.values() for word in logits)]
    tokens = vocabulary([word for word in named if word not in (None, END)], controls)
    architecture, settings, last_norm, layers = transformer(width)
    settings |= {"embedding_length": width, "block_count": len(layers)}
    tensors = {
        name: (shape, [float("norm" in name)] * size(shape))
        for name, shape in shapes_of(layers, last_norm, width, tokens).items()
    }
    axes = {word: axis for axis, word in enumerate(rules)}
    for index, token in enumerate(tokens):
        tensors["token_embd.weight"][1][index * width + axes.get(token, axes[None])] = 1.0
        for word, axis in axes.items():
            logit = rules[word].get(token, 0)
            tensors["output.weight"][1][index * width + axis] = logit / width**0.5
    return gguf(metadata(architecture, settings, tokens, template) | (extra or {}), tensors)
