"""Compiles ordinary Python to LLVM's assembly language, which Numba then builds and caches.

Every value is one 64-bit word. Whatever compiled code cannot do, or Python would raise, makes it
give up on that call, which Python then runs from the start. So it never has to raise an error.

The compiler is a chain of classes, each built on the one before: code, flow, memory, calls,
operations, expressions and statements. `program` runs it, and `native` links the result.
"""
