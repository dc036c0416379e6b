"""What `pliant-post view` is made of. docs/view.md says how the parts fit together."""
