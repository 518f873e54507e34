"""The folders that results are saved in."""
