"""Plain text that is laid out as a document, such as an RFC or a man page, to Markdown."""
