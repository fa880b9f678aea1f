"""Starting from a Hugging Face translation model."""
