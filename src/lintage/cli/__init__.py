"""One module a command: parse arguments, call the API, print."""
