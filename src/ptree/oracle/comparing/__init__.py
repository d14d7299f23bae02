"""Finding the places where two trees differ."""
