"""The data sets that ship with the course. README.md gives their origins."""
