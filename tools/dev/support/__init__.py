"""What the commands of ./dev share."""
