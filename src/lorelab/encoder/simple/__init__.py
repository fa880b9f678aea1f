"""The models that train in seconds: a CRF and a linear model. They need no torch."""
