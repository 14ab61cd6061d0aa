"""Figures. Import these only when one is asked for: matplotlib is slow to load."""
