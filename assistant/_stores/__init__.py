"""The stores of conversations: one module for each kind, behind one interface."""
