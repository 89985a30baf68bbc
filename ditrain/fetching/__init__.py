"""Downloads the public data that the built-in recipes use."""
