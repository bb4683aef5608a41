"""Opening xlsx, xls and ods workbooks: their sheets, sizes, hidden rows and merged cells."""
