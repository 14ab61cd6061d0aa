"""Value functions: a table and a neural network, behind one protocol."""
