"""`lorelab init`: from a user's files to a project that is ready to run."""
