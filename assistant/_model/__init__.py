"""The model archive: its container, layout, schemas and migrations."""
