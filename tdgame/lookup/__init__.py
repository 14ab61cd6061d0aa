"""Turns the TASK and AGENT arguments of a command into objects."""
