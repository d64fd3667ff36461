"""Takes one step of TRL's trainer for a format, and prints its loss. Usage: FORMAT FILE FOLDER"""

import sys

import torch
import trl
from datasets import load_dataset
from transformers import AutoModelForCausalLM, AutoModelForTokenClassification, AutoTokenizer
from trl.experimental import prm

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
format, file, folder = sys.argv[1:]
torch.set_num_threads(1)
source = prm if format == "steps" else trl
name = "PRM" if format == "steps" else format.upper()
kind = AutoModelForTokenClassification if format == "steps" else AutoModelForCausalLM
model = kind.from_pretrained(MODEL, dtype=torch.float32)
for layer in model.model.embed_tokens, *model.model.layers[:-1]:  # which keeps the step short
    layer.requires_grad_(False)
before = model.model.norm.weight.detach().clone()
rows = load_dataset("json", data_files=file, split="train", cache_dir=folder)
settings = getattr(source, f"{name}Config")(
    output_dir=folder,
    max_steps=1,
    per_device_train_batch_size=2,
    learning_rate=1e-3,
    use_cpu=True,
    bf16=False,
    gradient_checkpointing=False,
    report_to="none",
    save_strategy="no",
)
reference = {}
if format in ("dpo", "kto"):
    reference["ref_model"] = kind.from_pretrained(MODEL, dtype=torch.float32)
trainer = getattr(source, f"{name}Trainer")(
    model=model,
    args=settings,
    train_dataset=rows,
    processing_class=AutoTokenizer.from_pretrained(MODEL),
    **reference,
)
assert len(trainer.train_dataset) == len(rows), "the trainer dropped lines"
loss = trainer.train().training_loss
assert not torch.equal(before, model.model.norm.weight), "the step changed no weight"
print(loss)
