"""From bytes to entries: `sources` finds the rows, and `recognise` tells what each one is."""
