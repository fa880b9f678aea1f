"""From downloads and raw files to clean records."""
