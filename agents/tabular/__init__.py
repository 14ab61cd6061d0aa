"""The methods of Sutton and Barto's chapter 6 and their multi-step forms, on tables and tiles."""
