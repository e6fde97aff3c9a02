"""From the characters that PDFium lists to words with their places, as a reader sees them."""
