"""The assumptions behind CO2 figures. Time is measured; power and the grid's mix are not."""

from pydantic import Field

from lorelab.experiment.settings import Settings


class Energy(Settings):
    gpu_watts: float = Field(default=283.0, gt=0)
    """Power drawn by one GPU. The default fits the accelerators of Urbizu et al."""
    cpu_watts: float = Field(default=10.0, gt=0)
    """Power drawn for each thread of a run without a GPU."""
    kg_per_kwh: float = Field(default=0.57, ge=0)
    """CO2 for each kilowatt-hour. The default fits the figures of Urbizu et al."""
