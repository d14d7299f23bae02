"""Reading other people's trees, such as the nested dictionaries that tutorials build."""
