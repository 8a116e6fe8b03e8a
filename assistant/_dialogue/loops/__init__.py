"""Actions that last several turns: forms and the two-stage fallback."""
