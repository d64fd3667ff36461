"""Small workbooks, written as a spreadsheet program writes them."""

import datetime
import io
import zipfile
from xml.sax.saxutils import escape

RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def cell(place, value, strings):
    if isinstance(value, str):
        return f'<c r="{place}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
    if isinstance(value, bool):
        return f'<c r="{place}" t="b"><v>{value:d}</v></c>'
    if isinstance(value, datetime.date):
        return f'<c r="{place}" s="1"><v>{(value - datetime.date(1899, 12, 30)).days}</v></c>'
    return "" if value is None else f'<c r="{place}"><v>{value}</v></c>'


def workbook(sheets):
    """`sheets` maps each name to its rows, or to the XML of its part."""
    strings, parts = {}, {}
    for number, rows in enumerate(sheets.values()):
        lines = (
            f'<row r="{line}">'
            + "".join(cell(f"{chr(65 + i)}{line}", value, strings) for i, value in enumerate(row))
            + "</row>"
            for line, row in enumerate(rows, 1)
        )
        xml = rows if isinstance(rows, str) else "".join(lines)
        parts[f"xl/sheet{number}.xml"] = f"<worksheet><sheetData>{xml}</sheetData></worksheet>"
    targets = [("worksheet", f"sheet{number}.xml") for number in range(len(sheets))]
    targets += [("sharedStrings", "strings.xml"), ("styles", "styles.xml")]
    relations = "".join(
        f'<Relationship Id="r{number}" Type="{RELATION}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets)
    )
    listed = "".join(f'<sheet name="{name}" r:id="r{i}"/>' for i, name in enumerate(sheets))
    texts = "".join(f"<si><t>{escape(text)}</t></si>" for text in strings)
    parts |= {
        "xl/workbook.xml": f'<workbook xmlns:r="{RELATION}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{relations}</Relationships>",
        "xl/strings.xml": f"<sst>{texts}</sst>",
        "xl/styles.xml": '<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>',
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return content.getvalue()
