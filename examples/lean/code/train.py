"""Fine-tune the prover."""

import datasets
import peft
import transformers
import trl

model = transformers.AutoModelForCausalLM.from_pretrained(
    "example-org/tiny-prover", revision="b83e07d5a1c64f29e8d0735b9a2c41f6e07d58a3"
)
model = peft.get_peft_model(model, peft.LoraConfig(r=4, target_modules=["q_proj", "k_proj", "v_proj", "o_proj"]))
model.print_trainable_parameters()
proofs = datasets.load_dataset("json", data_files="data/train.jsonl.gz")["train"]
settings = trl.SFTConfig(
    "runs", num_train_epochs=2, per_device_train_batch_size=8, gradient_accumulation_steps=4, save_steps=400
)
trainer = trl.SFTTrainer(model=model, args=settings, train_dataset=proofs)
trainer.train()
model.merge_and_unload().save_pretrained("model")
