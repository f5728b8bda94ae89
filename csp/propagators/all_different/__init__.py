"""All-different at three strengths, and the Hall sets that explain the stronger two."""
