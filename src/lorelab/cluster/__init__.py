"""Running on SLURM: what a job asks for, and seeing it through to its end."""
