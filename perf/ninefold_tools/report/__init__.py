"""`ninefold-report`: figures and one HTML page from any of Ninefold's outputs."""
