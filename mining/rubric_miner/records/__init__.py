"""The typed records that the rooms pass to each other, and the errors they raise."""
