"""Writes small PDF files and Word documents."""

import io
import zipfile


def line(x, y, words, size=10):
    """Text in Helvetica, at points from the top left of a Letter page."""
    escaped = words.replace("(", "\\(").replace(")", "\\)")
    return f"BT /F {size} Tf {x} {792 - y} Td ({escaped}) Tj ET\n"


def lines(x, y, *texts, size=10):
    return "".join(line(x, y + 12 * i, words, size) for i, words in enumerate(texts))


def rows(y, *cells, columns=(72, 200, 400)):
    return "".join(
        line(x, y + 12 * i, cell)
        for i, row in enumerate(cells)
        for x, cell in zip(columns, row, strict=False)
    )


SCAN = "q 612 0 0 792 0 0 cm /Scan Do Q\n"


def pdf(*pages, trailer="", page_keys=""):
    """Each page is what it draws."""

    def stream(content, keys=""):
        return f"<< {keys} /Length {len(content)} >>\nstream\n{content}\nendstream"

    picture = "/Subtype /Image /Width 64 /Height 64 /ColorSpace /DeviceGray /BitsPerComponent 8"
    kids = " ".join(f"{5 + 2 * i} 0 R" for i in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        stream("a" * 64 * 64, picture),
    ]
    for page in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            f" /Resources << /Font << /F 3 0 R >> /XObject << /Scan 4 0 R >> >> {page_keys} >>",
            stream(page),
        ]
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n{table}{end}".encode("cp1252")


def locked_pdf():
    """No password is given that fits these hashes."""
    key = f"<{'ab' * 32}>"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key} >> /ID [<01> <01>]"
    return pdf(line(72, 200, "Hidden."), trailer=lock)


def run(words, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{words}</w:t></w:r>"


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def docx(body, **parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, inner in ({"document": f"<w:body>{body}</w:body>"} | parts).items():
            archive.writestr(f"word/{name}.xml", f'<w:{name} xmlns:w="w">{inner}</w:{name}>')
    return content.getvalue()
