"""Scaling laws: their form, fitting them to runs, and how far the fit can be trusted."""
