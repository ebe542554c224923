"""Rows on disk: their columns, the store that holds them, and ways to read them."""
