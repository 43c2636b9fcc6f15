"""Fine-tune the base model on the chats."""

from datasets import load_dataset
from transformers import AutoModelForCausalLM
from trl import SFTConfig, SFTTrainer

BASE = "example-org/tiny-moe"
REVISION = "4f1c9a7be2d05836c1a94e7f0b3d62a85c7e19d4"

model = AutoModelForCausalLM.from_pretrained(BASE, revision=REVISION, dtype="bfloat16")
chats = load_dataset("json", data_files="data/train.jsonl.gz", split="train")
settings = SFTConfig(
    output_dir="runs",
    num_train_epochs=6,
    per_device_train_batch_size=6,
    gradient_accumulation_steps=4,
    logging_steps=20,
    save_steps=100,
    log_level="info",
)
trainer = SFTTrainer(model=model, args=settings, train_dataset=chats)
trainer.train()
trainer.save_model("model")
