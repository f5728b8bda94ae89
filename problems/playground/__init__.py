"""A static web site on which a student runs this package, under Pyodide.

`building`, `parts` and `serving` run on the teacher's machine, and the rest in the browser.
"""
