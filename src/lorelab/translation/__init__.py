"""The translation study (Tamura et al. 2023)."""
