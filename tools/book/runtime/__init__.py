"""What a browser needs to run an exercise: Python, NumPy, an editor and the checks."""
