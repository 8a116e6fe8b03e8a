"""The policies that predict the next action, and the ensemble that chooses among them."""
