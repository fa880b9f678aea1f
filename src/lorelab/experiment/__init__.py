"""What an experiment is: its config, its steps, and which of them are due."""
