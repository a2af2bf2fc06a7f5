"""The command line. Each command is a module that parses arguments, calls the API and prints."""
