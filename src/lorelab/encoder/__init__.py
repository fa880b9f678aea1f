"""The encoder study (Urbizu et al. 2023)."""
