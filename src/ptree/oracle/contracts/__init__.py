"""What a correct tree may be, under the textbook's algorithms, a convention or a known mistake."""
