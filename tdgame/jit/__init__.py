"""Compiling with Numba: the decorators, their cache, vector code and a hash table of states."""
