"""ninefold-scale: strong and weak scaling studies, measured and predicted."""
