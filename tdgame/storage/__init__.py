"""Model files, and the folder that holds the user's."""
