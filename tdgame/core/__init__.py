"""What games and agents are written against: protocols, model files and workers."""
