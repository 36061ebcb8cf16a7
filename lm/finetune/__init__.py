"""LoRA fine-tuning of an embedded model, behind `dspy.LM.finetune`."""
