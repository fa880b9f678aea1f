"""Steps, their fingerprints and records, and the jobs that run them."""
