"""PDF to Markdown. PDFium gives a page's characters and drawings, and the layout is our own.

`file` makes a `Sheet` of each page, from its `characters`, `styles`, `drawings` and `annotations`, grouped into
`spans`. OCR makes such sheets too. `writer` then takes them through `lines`, `margins`, `layout` (`columns` and
`tables`), `bookmarks`, `paragraphs` and `headings`.
"""
