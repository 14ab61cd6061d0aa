"""The experiments of Sutton and Barto's book."""
