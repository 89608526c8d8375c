"""The program that a conversion worker runs."""

from citelode.workers.jobs import serve_jobs


def _warm_up() -> None:
    """Load what most jobs need, by converting a small page."""
    from citelode.convert.document import Document
    from citelode.convert.options import ConvertOptions
    from citelode.convert.workers.conversion import convert_by

    page = b"<html><title>Warm</title><h1>Warm</h1><p>A page to start on.</p>"
    # With a charset, since most pages declare one and the detector takes long to load.
    convert_by(Document(page, content_type="text/html; charset=utf-8"), ConvertOptions())


if __name__ == "__main__":
    serve_jobs(_warm_up)
