"""Prints the R function that exports a fitted tree."""

from ptree.peers.rpart import EXPORT

if __name__ == "__main__":
    print(EXPORT.read_text(), end="")
