"""The scripts that sit beside `ninefold`: a subpackage each, started through its `__main__`."""
