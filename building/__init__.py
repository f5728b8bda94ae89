"""How `setup.py` compiles the engine. It is in the sdist, and is not installed."""
