"""Writes WordprocessingML as Markdown. DOCX files hold it, and DOC and RTF files are translated into it."""
