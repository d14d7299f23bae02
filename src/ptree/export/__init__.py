"""Taking a model out of ptree: as SQL, as Python, and as rows that test any other copy of it."""
