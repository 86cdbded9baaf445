"""Which memory a folder uses: scopes, roots, repositories and links."""
