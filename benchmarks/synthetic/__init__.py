"""An invented wiki of any size, for generate_dump.py."""
