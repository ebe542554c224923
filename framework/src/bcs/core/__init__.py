"""Types and scalar mathematics. Nothing here knows about plugins."""
