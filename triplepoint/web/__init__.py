"""The pages that Triplepoint serves, and their server."""
