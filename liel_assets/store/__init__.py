"""What a home holds on disk: its folders, the index's tables as they are read, and releases."""
