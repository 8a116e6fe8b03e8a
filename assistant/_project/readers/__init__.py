"""A reader for each dialect. None raises for bad input: each records problems and goes on."""
