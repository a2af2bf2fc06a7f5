"""The output formats of lint and health reports, one module for each."""
