"""From bytes to text, outlines and syntax trees."""
