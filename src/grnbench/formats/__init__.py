"""Reading and writing files. `registry` maps each suffix to the module of its format."""
