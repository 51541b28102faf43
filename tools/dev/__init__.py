"""The commands of ./dev, one to a file."""
