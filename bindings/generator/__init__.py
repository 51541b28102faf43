"""Reads the public headers into one model, and writes each binding's raw layer from it."""
