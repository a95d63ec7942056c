"""SVG pictures, and the HTML pages that hold them."""
