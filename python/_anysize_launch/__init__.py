"""What runs before the native code. It is apart from `anysize`, so that the command need not import NumPy."""
