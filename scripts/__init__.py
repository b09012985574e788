"""Tools for the authors of the course."""
