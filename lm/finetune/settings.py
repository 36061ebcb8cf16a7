"""The hyperparameters of fine-tuning."""

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt

RECIPE_VERSION = 1
"""Part of each adapter's name. Raise it when the same rows and settings come to give other weights."""
CHECKPOINT_SECONDS = 30
"""A killed run loses at most about this much work."""
WARMUP_SHARE = 0.05
"""The rate rises over this share of the steps, and then falls in a line to zero."""
MAX_GRADIENT_NORM = 1.0
ADAM_BETAS = (0.9, 0.99)
ALPHA_PER_RANK = 2
"""LoRA's `alpha / r`, by which the adapter's output is scaled."""
SMALL_DATA_ROWS = 500
SMALL_DATA_EPOCHS = 2
"""A third epoch teaches the rows by heart: on 160 rows, it raised the held-out loss from 1.21 to 1.49."""


class Settings(BaseModel):
    """The `train_kwargs` that decide the weights."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    seed: NonNegativeInt = Field(default=0, lt=2**63)
    epochs: PositiveInt | None = None
    """By default one, or two for a small data set."""
    batch_size: PositiveInt = 8
    learning_rate: PositiveFloat = 1.5e-3
    rank: PositiveInt = 16
    layer_share: float = Field(default=0.5, gt=0, le=1)
    """The share of the layers, from the top, that are adapted. The backward pass stops below them."""
    max_row_tokens: PositiveInt = 2048
    """Longer rows are skipped, since memory grows with a row's length."""

    def epochs_for(self, rows: int) -> int:
        if self.epochs:
            return self.epochs
        return SMALL_DATA_EPOCHS if rows <= SMALL_DATA_ROWS else 1
