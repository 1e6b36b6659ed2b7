"""Turn failed patches into a validated library of general lessons, and judge new patches with it."""
