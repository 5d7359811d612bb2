"""Writes small PDFs, for the audit's tests and benchmark."""

_LOCK = b"/Encrypt <</Filter/Standard/V 1/R 2/P -4/O <%s>/U <%s>>> /ID [<00> <00>]" % (
    (b"11" * 32,) * 2
)


def pdf(*pages, encrypted=False):
    """Each page is Latin text. One that is empty is what a scan looks like."""
    kids = b" ".join(b"%d 0 R" % (4 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids [%s]>>" % (len(pages), kids),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        lines = b" ".join(
            b"<%s> '" % line.encode("cp1252").hex().encode() for line in page.split("\n")
        )
        stream = b"BT /F 8 Tf 10 TL 30 780 Td %s ET" % lines
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox [0 0 612 792]/Resources <</Font <</F 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (len(objects) + 2),
            b"<</Length %d>>\nstream\n%s\nendstream" % (len(stream), stream),
        ]
    content, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = b"trailer\n<</Size %d/Root 1 0 R %s>>" % (len(objects) + 1, _LOCK * encrypted)
    return b"%s%s%s\nstartxref\n%d\n%%%%EOF\n" % (content, table, trailer, len(content))
