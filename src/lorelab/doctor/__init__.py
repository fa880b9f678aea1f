"""`lorelab doctor`: whether training will work here, or in a job of the cluster."""
