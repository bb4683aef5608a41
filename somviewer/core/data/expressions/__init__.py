"""One small grammar for conditions on rows and for formulas. No text is ever run as code."""
