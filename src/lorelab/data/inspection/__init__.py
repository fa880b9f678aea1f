"""Looking at a file before it is used: what it holds, and whether it seems right."""
