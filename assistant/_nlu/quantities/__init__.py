"""Finds and resolves numbers, amounts, addresses and times, as a Duckling server would."""
